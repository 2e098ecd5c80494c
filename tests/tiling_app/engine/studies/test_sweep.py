import json

from dashboard.files.sheets import read_sheet
from tests.tiling_app.stored import COPY, COPY_MODEL, SMALL_UB, swept
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.exports import Exporter
from tiling_app.engine.yaml_reader import read_yaml


def test_each_point_is_the_solver_s_answer():
    for point in swept(rows="1..40 step 3", columns="64").points:
        best = solve(COPY_MODEL, {"rows": point.shape[0], "columns": 64}, SMALL_UB)
        assert (point.tiling, point.cost) == (tuple(best.tiling.values()), best.cost)


def test_stretches_follow_the_axis_with_the_most_sizes():
    sweep = swept(rows="4, 8", columns="1..20")
    assert (sweep.main_name, sweep.other_names, sweep.fixed) == ("columns", ["rows"], {})
    assert [(*each.others, each.first, each.last, each.tiling) for each in sweep.stretches[:4]] == [
        (4, 1, 8, (4, 8)),
        (4, 9, 16, (4, 16)),
        (4, 17, 20, (4, 24)),
        (8, 1, 8, (8, 8)),
    ]


def test_a_shape_with_no_answer_costs_the_others_nothing():
    text = COPY.replace("UB: 2", "UB: rows").replace("blocks * tile_r", "blocks / (rows - 2)")
    good, undefined, too_big = swept(read_yaml(text, ""), rows="1, 2, 64", columns="8").points
    assert good.status == "optimal"
    assert (undefined.status, too_big.status) == ("error", "infeasible")
    assert "division by zero" in str(undefined.problem)
    assert "UB needs at least 2048" in str(too_big.problem)


def test_json_has_every_point_and_what_it_came_from():
    exported = json.loads(Exporter(swept(rows="4", columns="8"), {"chip": "X"}).json())
    assert exported["chip"] == "X"
    assert exported["points"][0]["tiling"] == {"tile_r": 4, "tile_c": 8}
    assert exported["points"][0]["estimated_cost"] == 132


def test_a_pipe_s_name_is_no_formula_in_csv():
    model = read_yaml(COPY.replace("MOVE", '"=1+1"'), "")
    text = Exporter(swept(model, rows="4", columns="8"), {}).csv().removeprefix("\ufeff")
    assert ",'=1+1," in text
    (row,) = read_sheet(text, "", lambda keys: "rows" in keys, "")
    assert (row.cells["tile_c"], row.cells["estimated_cost"]) == ("8", "132.0")
