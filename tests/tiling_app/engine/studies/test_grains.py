import pytest

from tests.tiling_app.stored import COPY, SMALL_UB, swept
from tiling_app.engine.solver import solve
from tiling_app.engine.yaml_reader import read_yaml


@pytest.mark.parametrize(
    ("old", "new", "solves"),
    [
        ("VEC", "VEC", 6),
        ("blocks * tile_r", "blocks * align(rows, 6)", 12),
        ("blocks * tile_r", "blocks * rows", 24),
        ("blocks * tile_r", "rows // tile_r", 24),
        ("blocks * tile_r", "99 * ceil(rows / 2.5)", 24),
        ("blocks * tile_r", "99 * ceil(rows / columns)", 24),
        ("blocks * tile_r", "99 * ceil(rows / (tile_r - 1))", 24),
        ("within: rows", "max: 2 * rows", 24),
        ("pipes:", "constraints: [tile_r <= rows]\npipes:", 24),
    ],
)
def test_shapes_are_solved_once_only_where_the_model_cannot_tell_them_apart(old, new, solves):
    model = read_yaml(COPY.replace(old, new), "")
    points = swept(model, rows="1..24", columns="9").points
    assert sum(point.seconds > 0 for point in points) == solves
    for rows, point in enumerate(points, 1):
        best = solve(model, {"rows": rows, "columns": 9}, SMALL_UB)
        assert point.shape == (rows, 9)
        assert (point.tiling, point.cost) == (tuple(best.tiling.values()), best.cost)
