"""The default standard where there is only a golden."""

import numpy as np
import pytest

from ops_app.validation.engine.compare import compare
from ops_app.validation.engine.tensors import dtype_named


def normal(*shape, dtype="float32", scale=1.0):
    values = np.random.default_rng(0).standard_normal(shape) * scale
    return values.astype(np.float32).astype(dtype_named(dtype))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("spoil", [np.zeros_like, np.negative])
def test_tiny_goldens_are_still_compared(dtype, spoil):
    golden = normal(16, 256, dtype=dtype, scale=1e-11)
    assert compare(spoil(golden), golden).status == "failed"


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2", "hifloat8"])
@pytest.mark.parametrize("where", [np.s_[100:104], np.s_[:, -1]])
def test_zeroed_rows_or_a_zeroed_column_fail_in_fp8(dtype, where):
    golden = normal(*((4200, 16) if where == np.s_[100:104] else (16, 2048)), dtype=dtype)
    actual = golden.copy()
    actual[where] = 0
    assert compare(actual, golden, standard="requant").status == "passed"
    result = compare(actual, golden)
    assert result.status == "failed"
    assert "zeros" in {each.code for each in result.diagnosis.patterns}


def test_twenty_huge_complex_values_fail():
    golden = normal(500_000).view(np.complex64)
    actual = golden.copy()
    actual[::12_500] = 1e30
    assert compare(actual, golden).diagnosis.wrong == 20
    assert compare(actual, golden).status == "failed"


@pytest.mark.parametrize("golden_dtype", [np.float32, np.float64])
def test_a_float32_matmul_passes_against_float64(golden_dtype):
    a, b = normal(64, 4096), normal(4096, 48)
    golden = (a.astype(float) @ b).astype(golden_dtype)
    assert compare(a @ b, golden).status == "passed"
    assert compare(a[:, 1:] @ b[1:], golden).status == "failed"


@pytest.mark.parametrize("moved", [1, 1000])
def test_one_step_on_a_float16_subnormal_passes(moved):
    bits = np.arange(1, 1001, dtype=np.uint16)
    actual = bits + (bits <= moved)
    assert compare(actual.view(np.float16), bits.view(np.float16)).status == "passed"


def test_neither_a_huge_value_nor_a_larger_row_hides_a_fault():
    golden = normal(8, 256)
    golden[:, 0], golden[3] = -1e30, golden[3] * 1e-9
    for where in (np.s_[5, 7], np.s_[3, 1:]):
        actual = golden.copy()
        actual[where] = 0
        assert compare(actual, golden).status == "failed"


def test_mix_tolerance_lets_one_percent_off_up_to_a_cap():
    golden = np.ones(1000, np.float16)
    for count, error, status in [(10, 0.05, "passed"), (11, 0.05, "failed"), (1, 0.2, "failed")]:
        actual = golden + np.float16(error) * (np.arange(1000) < count)
        assert compare(actual, golden, standard="mix_tolerance").status == status


def test_cross_check_measures_errors_against_a_wider_golden():
    golden = normal(4096) + 8
    third = golden.astype(np.float16)
    result = compare(third, golden, standard="cross_check", third=third)
    assert (result.status, result.dtype) == ("passed", "float16")
    assert result.metrics["rms_ratio"] == 1  # against a rounded golden it would be 0


def test_the_commands_read_a_wider_golden_file(tmp_path, opatlas):
    golden, folder = normal(4, 64), tmp_path / "a"
    folder.mkdir()
    golden.tofile(folder / "golden_0_float32__shape_4x64.bin")
    golden.astype(np.float16).tofile(folder / "output_0_float16.bin")
    assert opatlas("compare", *sorted(folder.iterdir(), reverse=True)).status == 0
    (tmp_path / "cases.csv").write_text(
        "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes\n"
        """a,mine,"((4, 64),)","('float16',)","((4, 64),)","('float16',)"\n"""
    )
    assert opatlas("validate", tmp_path / "cases.csv", "--outputs", tmp_path).status == 0
