import json

from tests.tiling_app.profiles import STEP, table
from tests.tiling_app.small_models import STARTER
from tests.tiling_app.stored import as_module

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
