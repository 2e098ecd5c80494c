import pytest

from dashboard.files.problems import InputError
from dashboard.files.sheets import read_sheet, write_sheet


def read(text):
    return read_sheet(text, "ops.csv", lambda keys: "op_type" in keys, "OP Type")


@pytest.mark.parametrize(
    "text",
    [
        "op_type,count\nAdd,3\n",
        "OP Type;Count\r\nAdd;3\r\n",
        "op-type\tCOUNT\rAdd\t3",
        "sep=;\nop_type;count\nAdd;3\n",
        'Report, May\n\n"OP Type", "Count",,\n,,,\n Add , 3 ,,\n\n',
        "op_type,count\nop_type,count\nAdd,3\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(text):
    assert [row.cells for row in read(text)] == [{"op_type": "Add", "count": "3"}]


def test_rows_know_their_line():
    rows = read('Title\nop_type,note\nAdd,"two\nlines"\n\nMul\n')
    assert [(row.line, row.cells["note"]) for row in rows] == [(3, "two\nlines"), (6, "")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nAdd\n", "ops.csv:1: has no header row with OP Type"),
        ("op_type,a,A\n", "ops.csv:1: has two columns named a"),
        ("op_type,shape\nAdd,(1,2)\n", "ops.csv:2: has 3 cells under 2 headings"),
    ],
)
def test_an_ambiguous_sheet_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_formulas_are_written_as_text_and_read_back_unchanged():
    text = write_sheet(["op_type", "count"], [["=1+1", -3]])
    assert text.splitlines()[1] == "'=1+1,-3"
    assert read(text)[0].cells == {"op_type": "=1+1", "count": "-3"}


def test_reading_can_stop_early():
    rows = read_sheet("m\n1\n\n2\n3,too many\n", "a.csv", {"m"}.__eq__, "m", stop_after=2)
    assert [row.line for row in rows] == [2, 4]


def test_a_heading_may_be_typed_in_full_width_characters():
    (row,) = read("ＯＰ Type,Duration（us）\nAdd,2\n")
    assert row.cells == {"op_type": "Add", "duration(us)": "2"}
