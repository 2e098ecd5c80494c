import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY
from tiling_app.engine.reading import read_models


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("blocks * tile_r", "blocks / 0", 14),
        ("blocks * tile_r", "blocks % (setup - 100)", 14),
        ("blocks * tile_r", "blocks * log(1 - setup)", 14),
        ("UB: 2 *", "UB: 2 // 0 *", 11),
        ("rows / tile_r", "rows / 0", 9),
    ],
)
def test_a_formula_that_never_has_a_value_is_refused_where_it_was_typed(old, new, line):
    with pytest.raises(InputError, match="divides by zero") as raised:
        read_models(COPY.replace(old, new), "copy.yaml")
    assert [problem.line for problem in raised.value.problems] == [line]


def test_a_divisor_that_is_zero_only_for_some_shapes_is_allowed():
    assert read_models(COPY.replace("blocks * tile_r", "0 / (rows - 64)"), "copy.yaml").models
