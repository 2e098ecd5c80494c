import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.kernels import elementwise
from ops_app.validation.engine.kernels.adam_apply_one import KERNEL, step
from ops_app.validation.engine.tensors import dtype_named


def run(inputs):
    return [golden.tensor for golden in KERNEL.compute(inputs, {})]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_each_input_plays_its_part_and_all_broadcast(dtype):
    values = [[[2], [2]], [4, 4, 4], 8, 10, 0.5, 0.25, 3, 1.5, 0.75, 1]
    next_v, next_m, param = run([np.array(each, dtype_named(dtype)) for each in values])
    assert next_v.tolist() == [[9] * 3] * 2
    assert next_m.tolist() == [[8] * 3] * 2
    assert param.tolist() == [[9] * 3] * 2
    assert param.dtype.name == dtype


@pytest.mark.parametrize(("dtype", "expected"), [("float16", np.inf), ("bfloat16", 1024)])
def test_float16_works_in_float16_and_bfloat16_in_float32(dtype, expected):
    values = [1024, 0, 0, 0, 0, 0, 0, 0, 1 / 1024, 1]
    assert run([np.array([each], dtype_named(dtype)) for each in values])[0] == expected


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_the_compiled_loop_gives_the_same_bits_as_numpy(dtype, monkeypatch):
    rng, held = np.random.default_rng(0), dtype_named(dtype)
    shapes = [(300, 301)] * 4 + [(300, 1), (301,), (1,), (), (300, 301), (1, 1)]
    tame = [np.asarray(rng.random(shape), held) for shape in shapes]
    any_bits = [np.frombuffer(rng.bytes(9000 * held.itemsize), held) for _ in shapes]
    expected = run(tame) + run(any_bits)
    monkeypatch.setattr(elementwise, "LARGE", 1)
    monkeypatch.setattr(elementwise, "LOADING_SECONDS", 0)
    with np.errstate(invalid="ignore"):
        for compiled, plain in zip(run(tame) + run(any_bits), expected, strict=True):
            assert not Pair(compiled.ravel(), plain.ravel()).differs.any()


@pytest.mark.parametrize(
    ("index", "value", "cause"),
    [
        (0, np.ones(3, np.int32), "input0 must be float32 or float16 or bfloat16, not int32"),
        (5, np.ones(3, np.float16), "mul0_x must be float32, as input0 is"),
        (2, np.ones(2, np.float32), "input2 of shape 2 does not broadcast with 3"),
        (9, None, r"input 9 \(add2_y\) is missing"),
    ],
)
def test_forbidden_arguments_are_refused_by_name(index, value, cause):
    inputs = [np.ones(3, np.float32)] * 10
    inputs[index] = value
    with pytest.raises(InputError, match=cause):
        run(inputs)


def test_float16_gives_the_same_bits_as_numpys_own_arithmetic():
    rng = np.random.default_rng(0)
    inputs = [np.frombuffer(rng.bytes(400_000), np.float16) for _ in range(8)]
    inputs += [np.float16([0.001]), np.float16([1e-7])]
    with np.errstate(all="ignore"):
        for ours, plain in zip(run(inputs), step(*inputs), strict=True):
            assert not Pair(ours, plain).differs.any()


def test_numba_is_loaded_only_once_it_would_have_paid(monkeypatch):
    monkeypatch.setattr(elementwise, "_seconds_lost", 0.0)
    monkeypatch.setattr(elementwise, "LOADING_SECONDS", 0.25)
    float32 = np.dtype(np.float32)
    assert [bool(elementwise._compiled(step, float32, 10**8)) for _ in range(3)] == [
        False,
        False,
        True,
    ]
    assert elementwise._compiled(step, float32, elementwise.LARGE - 1) is None
