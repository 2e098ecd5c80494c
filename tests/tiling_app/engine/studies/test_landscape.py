import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY_MODEL, SMALL_UB
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.landscape import STEPS, landscape
from tiling_app.engine.yaml_reader import read_yaml

HUGE = {"rows": 10**6, "columns": 10**6}


def test_a_long_axis_is_sampled_and_keeps_the_best():
    best = solve(COPY_MODEL, HUGE, SMALL_UB)
    view = landscape(COPY_MODEL, best, "tile_c", "tile_c")
    assert (view.x, view.y) == ("tile_c", "tile_r")
    assert len(view.xs) < STEPS
    cell = view.costs[view.ys.index(best.tiling["tile_r"])][view.xs.index(best.tiling["tile_c"])]
    assert cell == best.cost == min(cost for row in view.costs for cost in row if cost)
    assert (view.costs[-1][-1], view.overflows[-1][-1]) == (None, "UB")


def test_one_searched_size_gives_one_row():
    model = read_yaml("shape: [n]\ntiles: {t: {within: n}}\npipes: {P: abs(t - 2)}", "")
    view = landscape(model, solve(model, {"n": 3}, {}))
    assert (view.xs, view.y, view.costs) == ([1, 2, 3], "", [[1, 0, 1]])


def test_an_unknown_size_is_named():
    with pytest.raises(InputError, match="depth is not a searched size"):
        landscape(COPY_MODEL, solve(COPY_MODEL, HUGE, SMALL_UB), "depth")
