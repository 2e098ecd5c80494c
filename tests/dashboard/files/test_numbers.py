import pytest

from dashboard.files.numbers import plain_column, plain_number
from dashboard.files.problems import InputError
from dashboard.files.sheets import Row


def column(*cells):
    rows = [Row(line, {"time": cell}) for line, cell in enumerate(cells, 2)]
    return plain_column(rows, "time", "times.csv")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("131,072", "131072"),
        (" 1 234.5 ", "1234.5"),
        ("1'234'567", "1234567"),
        ("1\N{NARROW NO-BREAK SPACE}024", "1024"),
        ("2．5", "2.5"),
        ("1,2", "1,2"),
        ("12,34,567", "12,34,567"),
        ("N/A", "N/A"),
    ],
)
def test_group_marks_are_dropped_only_between_groups_of_three(text, plain):
    assert plain_number(text) == plain


@pytest.mark.parametrize(
    ("cells", "plain"),
    [
        (("1,250", "1,234,567"), ["1250", "1234567"]),
        (("1,250", "0.5"), ["1250", "0.5"]),
        (("1,250", "0,5"), ["1.250", "0.5"]),
        (("1.250", "1.234,5"), ["1250", "1234.5"]),
        (("1.250", "17"), ["1.250", "17"]),
        (("1.250", "N/A", ""), ["1.250", "N/A", ""]),
        (("1,5E+03", "2"), ["1.5E+03", "2"]),
    ],
)
def test_the_column_tells_its_decimal_mark(cells, plain):
    assert column(*cells) == plain


@pytest.mark.parametrize("others", [("980",), ("0.5", "0,5")])
def test_a_cell_that_may_be_either_is_refused_at_its_line(others):
    with pytest.raises(InputError, match=r"times\.csv:2: time is 1,250, .* 1250 or 1\.25"):
        column("1,250", *others)
