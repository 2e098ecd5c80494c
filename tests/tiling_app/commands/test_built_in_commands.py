import json
import sqlite3
from contextlib import closing

from tests.tiling_app.profiles import STEP, table
from tests.tiling_app.small_models import STARTER
from tests.tiling_app.stored import as_module
from tests.traces_app.tracing import write_db
from traces_app.engine.profiler_db import KERNEL_COLUMNS

SHAPE = ("--shape", "M=16", "--shape", "N=4096", "--shape", "K=4096", "--chip", "Ascend910B3")


def test_tile_takes_a_name_and_gives_microseconds(opatlas):
    answer = json.loads(opatlas("tile", "matmul", *SHAPE, "--json").out)
    assert answer["time_us"] == answer["cost"]
    assert f"{answer['cost']:.2f} µs (a model estimate)" in opatlas("tile", "MatMul", *SHAPE).out


def test_cycles_become_microseconds_at_the_chip_s_clock(opatlas):
    answer = json.loads(opatlas("tile", STARTER, *SHAPE, "--json").out)
    assert answer["time_us"] == answer["cost"] / 1800


def test_an_unknown_name_lists_the_library(opatlas):
    status, _, error = opatlas("tile", "conv")
    assert status == 2
    assert "flash_decode" in error


def test_a_sweep_takes_dtypes_and_writes_python(opatlas, tmp_path):
    sizes = ("--shape", "elements=1024, 2048", "--shape", "dtype=fp16, fp32")
    _, out, _ = opatlas("sweep", "elementwise", *sizes, "--out", tmp_path / "t.py")
    assert "Worst estimated loss" in out
    assert as_module((tmp_path / "t.py").read_text()).find(1500, 2, 1, 1, 4).block_size >= 32


def test_headroom(opatlas, tmp_path):
    (path := tmp_path / "kernel_details.csv").write_text(table(*STEP))
    answer = json.loads(opatlas("headroom", path, "--chip", "910B3", "--json").out)
    assert [each["model"] for each in answer["kernels"]] == ["matmul", "rms_norm", "matmul"]
    assert "Not covered, the longest first: Conv2D 799 µs" in opatlas("headroom", path).out


def test_headroom_is_for_the_family_that_a_database_names(opatlas, tmp_path):
    path = write_db(tmp_path / "a.db", [("aten::mm", 0, 10, [], 500)])
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"""
            UPDATE NPU_INFO SET name = 'Ascend910_9382';
            ALTER TABLE TASK ADD globalTaskId DEFAULT 1;
            CREATE TABLE COMPUTE_TASK_INFO (globalTaskId, {", ".join(KERNEL_COLUMNS)});
            INSERT INTO COMPUTE_TASK_INFO (globalTaskId, name) SELECT 1, min(id) FROM STRING_IDS;
        """)
    assert json.loads(opatlas("headroom", path, "--json").out)["chip"] == "Ascend910_9391"
    named = opatlas("headroom", path, "--chip", "910B3", "--json")
    assert json.loads(named.out)["chip"] == "Ascend910B3"
