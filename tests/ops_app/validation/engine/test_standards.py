import math
import tracemalloc

import msgspec
import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine.cases import STANDARDS, Tolerance
from ops_app.validation.engine.compare import applies, compare
from ops_app.validation.engine.folders import write_tensors
from ops_app.validation.engine.formats import FORMATS
from ops_app.validation.engine.results import OutputResult
from ops_app.validation.engine.tensor_files import open_tensor
from ops_app.validation.engine.tensors import CHUNK, dtype_named, from_bytes, widen


def off(count, value, dtype="float32", base=1, size=10_000):
    """A golden of one value, and an output in which `count` elements have another."""
    golden = np.full(size, base).astype(dtype_named(dtype))
    actual = golden.copy()
    actual[:count] = value
    return actual, golden


@pytest.mark.parametrize(
    ("dtypes", "standard"),
    [
        ("float16 bfloat16 float32 float64", "scaled"),
        ("int8 uint64 bool int4 float4_e2m1 float4_e1m2 float8_e8m0", "binary"),
        ("float8_e4m3fn float8_e5m2 hifloat8", "scaled"),
        ("complex32 complex64 complex128", "scaled"),
    ],
)
def test_each_dtype_has_a_default(dtypes, standard):
    for dtype in dtypes.split():
        same, other = compare(*off(0, 0, dtype)), compare(*off(99, 0, dtype))
        assert (same.standard, same.status, other.status) == (standard, "passed", "failed")


@pytest.mark.parametrize(
    ("pair", "options", "passes"),
    [
        (off(1, 1 + 9 * 2**-13), {"standard": "stat_rel_err"}, True),
        (off(1, 1 + 11 * 2**-13), {"standard": "stat_rel_err"}, False),
        (off(10_000, 1 + 0.9 * 2**-13), {"standard": "stat_rel_err"}, True),
        (off(10_000, 1 + 1.1 * 2**-13), {"standard": "stat_rel_err"}, False),
        (off(1, 1 + 9 * 2**-10, "float16"), {"standard": "stat_rel_err"}, True),
        (off(1, 1 + 11 * 2**-10, "float16"), {"standard": "stat_rel_err"}, False),
        (off(1, 1 + 9 * 2**-7, "bfloat16"), {"standard": "stat_rel_err"}, True),
        (off(1, 1 + 11 * 2**-7, "bfloat16"), {"standard": "stat_rel_err"}, False),
        (off(1, 1e-6, base=0), {"standard": "stat_rel_err"}, False),
        (off(1, 1e-6, base=0), {"tolerance": Tolerance(atol=1e-5)}, True),
        (off(1, -3e38, base=3e38), {}, False),
        (off(1, 1 + 2**-23), {"exact": True}, False),
        (off(1, -0.0, base=0), {"standard": "binary"}, False),
        (off(1, 2**62 + 1, "int64", 2**62), {}, False),
        (off(10_000, 1.125, "float8_e4m3fn"), {"standard": "requant"}, True),
        (off(10, 1.25, "float8_e4m3fn"), {"standard": "requant"}, True),
        (off(11, 1.25, "float8_e4m3fn"), {"standard": "requant"}, False),
        (off(1, 1.25, "float8_e4m3fn"), {"tolerance": Tolerance(0.1, 0)}, False),
        (off(99, -0.0, "float8_e5m2", 0), {}, True),
        (off(99, 0.9375, "hifloat8"), {}, True),  # neighbours, though their codes are 23 apart
        (off(99, 0.5, "hifloat8", 3.75), {}, False),  # and the reverse
        (off(1, 9), {"standard": "close"}, True),
        (off(2, 1.0002), {"standard": "close"}, False),
        (off(10, 9, "float16"), {"standard": "close"}, True),
        (off(10_000, 1.04), {"tolerance": Tolerance(0.05, 0)}, True),
        (off(1, 1 + 2**-23), {"tolerance": Tolerance(0, 0)}, False),
        (off(300, 9), {"tolerance": Tolerance(0, 0.03)}, True),
        (off(10_000, 7), {"standard": "cosine"}, True),
        (off(190, 0), {"standard": "cosine"}, True),
        (off(210, 0), {"standard": "cosine"}, False),
        (off(10_000, 0), {"standard": "cosine"}, False),
        (off(0, 0, base=0), {"standard": "cosine"}, True),
        (off(99, 2, "int8"), {"standard": "quant"}, True),
        (off(1, -128, "int8", 127), {"standard": "quant"}, False),
    ],
)
def test_verdicts_on_each_side_of_a_limit(pair, options, passes):
    assert compare(*pair, **options).status == ("passed" if passes else "failed")


@pytest.mark.parametrize(
    ("error", "passing"), [(0.011, "L0 L1 L2"), (0.014, "L0 L1"), (0.019, "L0"), (0.021, "")]
)
def test_cross_check_holds_the_error_against_a_third_implementations(error, passing):
    actual, golden = off(10_000, 1 + error)
    for level in ("L0", "L1", "L2"):
        result = compare(actual, golden, standard=f"cross_check:{level}", third=golden * 1.01)
        assert (result.status == "passed") == (level in passing)
    with pytest.raises(InputError, match="third implementation"):
        compare(actual, golden, standard="cross_check")


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize(("first", "second"), [(np.nan, 1), (1, np.inf), (-np.inf, np.inf)])
def test_nan_or_infinity_must_be_in_the_same_places(standard, first, second):
    actual, golden = off(0, 0)
    options = {"standard": standard, "tolerance": Tolerance(0.5, 0.5), "third": golden}
    actual[5] = golden[5] = second
    actual[6], golden[6] = np.nan, -np.nan
    assert compare(actual, golden, **options).status == "passed"
    actual[5] = first
    result = compare(actual, golden, **options)
    assert (result.status, result.diagnosis.worst[0].index) == ("failed", [5])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_errors_over_many_pieces_equal_the_plain_formula(dtype):
    actual, golden = (
        np.random.default_rng(0).normal(size=(2, 3 * CHUNK + 5)).astype(dtype_named(dtype))
    )
    a, g = widen(actual).astype(float), widen(golden).astype(float)
    errors = abs(a - g) / (abs(g) + 1e-7)
    result = compare(actual, golden, standard="stat_rel_err")
    expected = {"mean_error": errors.mean(), "max_error": errors.max()}
    assert result.metrics == pytest.approx(expected, rel=1e-4)
    assert [each.index[0] for each in result.diagnosis.worst] == list(np.argsort(-errors)[:20])


def test_only_defined_elements_count_and_none_at_all_is_no_pass():
    actual, golden = off(100, np.nan)
    assert compare(actual, golden, defined=(range(100, 200),)).status == "passed"
    assert compare(actual, golden, defined=(range(99, 200),)).status == "failed"
    assert compare(actual, golden, defined=(range(0),)).status == "skipped"


def test_another_dtype_or_shape_is_an_error():
    with pytest.raises(InputError, match="is float32, but the golden is float16"):
        compare(np.ones(4, np.float32), np.ones(4, np.float16))
    with pytest.raises(InputError, match="has shape 2x2, but the golden has 4"):
        compare(np.ones((2, 2)), np.ones(4))


def test_memory_does_not_grow_with_the_files(tmp_path):
    def peak(size):
        paths = write_tensors(tmp_path, "output", dict(enumerate(off(size, 2, size=size))))
        tracemalloc.start()
        assert compare(*map(open_tensor, paths)).diagnosis.wrong == size
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(40 * CHUNK) < 1.1 * peak(4 * CHUNK)


@pytest.mark.parametrize("number", FORMATS, ids=lambda number: number.name)
@pytest.mark.parametrize("shape", [(), (1,), (5, 3, 2), (40, 33)])
def test_any_bits_under_any_standard_give_a_result_that_stores_as_json(number, shape):
    rng, size = np.random.default_rng(0), math.prod(shape)

    def noise():
        raw = rng.integers(
            0, 2 if number.kind == "bool" else 256, number.file_bytes(size), np.uint8
        )
        return from_bytes(raw, dtype_named(number.name))[:size].reshape(shape)

    for standard in STANDARDS[:7]:
        if applies(standard, number):
            actual, golden = noise(), noise()
            assert compare(golden, golden, standard=standard, third=actual).status == "passed"
            result = compare(actual, golden, standard=standard, third=golden)
            assert msgspec.json.decode(msgspec.json.encode(result), type=OutputResult) == result
            assert sum(each.count for each in result.diagnosis.ulp_histogram) == size


@pytest.mark.parametrize(
    ("value", "rtol", "status"), [(20, 0.3, "passed"), (20, 0.2, "failed"), (18, 0.001, "passed")]
)
def test_a_cases_rtol_can_widen_the_one_step_of_fp8_but_not_narrow_it(value, rtol, status):
    actual, golden = (np.full(8, each, dtype_named("float8_e4m3fn")) for each in (value, 16))
    assert compare(actual, golden, tolerance=Tolerance(rtol, 0)).status == status
