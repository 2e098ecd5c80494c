import json

import pytest

from tests.tiling_app.stored import COPY


@pytest.fixture
def sweep(opatlas, tmp_path):
    (tmp_path / "copy.yaml").write_text(COPY)
    return lambda *args: opatlas("sweep", tmp_path / "copy.yaml", "--shape", "columns=8", *args)


def test_it_prints_where_the_tiling_changes(sweep):
    status, out, _ = sweep("--shape", "rows=1..9")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines()[2:5]] == ["1..4", "5..8", "9"]
    assert "model estimate" in out


def test_it_writes_the_chosen_tilings_in_each_format(sweep, tmp_path):
    outs = [arg for suffix in ("h", "CSV", "json") for arg in ("--out", tmp_path / f"t.{suffix}")]
    printed = json.loads(sweep("--shape", "rows=1..40", "--tilings", 2, "--json", *outs).out)
    assert printed == json.loads((tmp_path / "t.json").read_text())
    assert len({point["tiling"]["tile_r"] for point in printed["points"]}) == printed["k"] == 2
    assert "inline const Tiling* Find" in (tmp_path / "t.h").read_text()
    assert len((tmp_path / "t.CSV").read_text().splitlines()) == 41


def test_shapes_from_a_csv(sweep, tmp_path):
    (tmp_path / "shapes.csv").write_text("rows\n4\n8\n")
    assert (
        "shapes: 1 optimal, 1 feasible; tilings: 1"
        in sweep("--csv", tmp_path / "shapes.csv", "--tilings", 1).out
    )


def test_a_shape_with_no_tiling_is_a_finding(sweep, tmp_path):
    status, out, _ = sweep("--shape", "rows=1..2", "--limit", "UB=8", "--out", tmp_path / "t.h")
    assert status == 1
    assert not (tmp_path / "t.h").exists()
    assert "UB needs at least 64" in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--shape", "rows=0..4"], "rows: a size must be from 1"),
        ([], "no value for the shape axis rows"),
        (["--shape", "rows=4", "--out", "t.txt"], "must end in .h, .py, .csv, .json"),
        (["--shape", "rows=4", "--out", "nowhere/t.h"], "there is no folder nowhere"),
        (["--shape", "rows=4", "--time-limit", "0"], "the time limit must be above 0"),
    ],
)
def test_bad_input_exits_2(sweep, args, cause):
    status, _, err = sweep(*args)
    assert status == 2
    assert cause in err
