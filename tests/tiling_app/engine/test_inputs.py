import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.small_models import COPY, model_of
from tiling_app.engine import inputs
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.ranges import search_ranges

SHAPE = "{rows: {alias: m}, columns: {default: 32}, cores: {default: CORENUM}}"
MODEL = model_of(COPY.replace("[rows, columns]", SHAPE))


def test_limits_come_from_the_chip_unless_overridden():
    limits = inputs.limits_for(MODEL, DEFAULT_CHIP, {"ub": 5, "L0A": 1})
    assert limits == {"L1": 524288, "UB": 5, "CORENUM": 24}


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"UB": 1}, "no limit for L1"),
        ({"UV": 1}, "UV is not a limit"),
        ({"UB": 1, "ub": 2}, "ub is given twice"),
        ({"L1": 1, "UB": -1}, "limit of UB must be from 0"),
    ],
)
def test_bad_limits(overrides, cause):
    with pytest.raises(InputError, match=cause):
        inputs.limits_for(MODEL, None, overrides)


@pytest.mark.parametrize("name", ["rows", "ROWS", "m"])
def test_a_shape_takes_aliases_and_defaults(name):
    shape = inputs.complete_shape(MODEL, {name: 5}, {"CORENUM": 24})
    assert shape == {"rows": 5, "columns": 32, "cores": 24}


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ({"rows": 0}, "rows must be a whole number from 1"),
        ({"rows": 1, "m": 2}, "rows is given twice"),
        ({"rows": 1, "block": 8}, "block is not a shape axis; the model has rows, columns, cores"),
        ({}, "no value for the shape axis rows"),
    ],
)
def test_bad_shapes(shape, cause):
    with pytest.raises(InputError, match=cause):
        inputs.complete_shape(MODEL, shape, {"CORENUM": 24})


def test_bounds_are_rounded_up_to_the_alignment():
    ranges = search_ranges(MODEL, {"rows": 9})
    assert {name: list(sizes) for name, sizes in ranges.items()} == {
        "block": [8, 16],
        "slice": [4, 8, 12, 16],
    }


@pytest.mark.parametrize("bound", ["rows - 9", "1 / (rows - 9)", "rows ^ 20"])
def test_a_bound_must_be_a_size(bound):
    model = model_of(COPY.replace("within: rows", f"max: {bound}"))
    with pytest.raises(InputError, match="the bound of block"):
        search_ranges(model, {"rows": 9})


@pytest.mark.parametrize(
    "text", ["196608", "196_608 B", "196,608", "196 608", "192k", "192 KiB", "192KB"]
)
def test_capacities(text):
    assert inputs.parse_capacity(text) == 196608
