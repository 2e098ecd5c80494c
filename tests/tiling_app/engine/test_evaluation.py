import numpy as np
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.small_models import COPY, COPY_LIMITS, COPY_SHAPE, model_of
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.grids import evaluate_grid

MODEL = model_of(COPY)


def evaluated(block, slice_):
    return evaluate(MODEL, COPY_SHAPE, COPY_LIMITS, {"block": block, "slice": slice_})


def test_a_feasible_tiling():
    evaluation = evaluated(32, 8)
    assert evaluation.pipes == {"MTE2": 4 * (100 + 32), "VEC": 4 * 4 * (10 + 4)}
    assert (evaluation.cost, evaluation.bottleneck) == (528, "MTE2")
    assert evaluation.usage == {"L1": 2048, "UB": 1024}
    assert evaluation.broken == ()


def test_every_broken_constraint_is_named():
    assert [str(breach.message) for breach in evaluated(112, 6).broken] == [
        "block is 112, above its bound of 104",
        "slice is 6, not a multiple of 4",
        "L1 needs 7168, over its limit of 4096",
        "slice divides block does not hold: its sides are 6 and 112",
    ]


def test_a_nan_cost_is_an_error():
    model = model_of(COPY.replace("/ 32", "/ (block - 32)"))
    with pytest.raises(InputError, match=r"MTE2 is not a number .* at block=32, slice=8"):
        evaluate(model, COPY_SHAPE, COPY_LIMITS, {"block": 32, "slice": 8})


def test_a_grid_agrees_with_single_tilings():
    blocks, slices = np.arange(4, 120, 4), np.arange(2, 24, 2)
    values = COPY_SHAPE | {"block": blocks[:, None], "slice": slices}
    grid = evaluate_grid(MODEL, values, COPY_LIMITS)
    singles = [[evaluated(block, size) for size in slices] for block in blocks]
    assert grid.cost.tolist() == [[each.cost for each in row] for row in singles]
    assert grid.feasible.tolist() == [[not each.broken for each in row] for row in singles]


def test_a_grid_can_vary_the_shape_and_coefficients():
    values = {"rows": [8, 64], "columns": 32, "block": 32, "slice": 8, "setup": [0, 1]}
    grid = evaluate_grid(MODEL, values, COPY_LIMITS)
    assert grid.pipes["MTE2"].tolist() == [32, 66]
    assert grid.feasible.tolist() == [False, True]


def test_a_model_with_its_buffers_reordered_keeps_each_use_under_its_name():
    l1, ub = "  L1: 2 * block * columns\n", "  UB: 4 * slice * columns\n"
    for text in (COPY, COPY.replace(l1 + ub, ub + l1)):
        found = evaluate(model_of(text), COPY_SHAPE, COPY_LIMITS, {"block": 64, "slice": 4})
        assert found.usage == {"L1": 4096, "UB": 512}
