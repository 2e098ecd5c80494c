import msgspec
import numpy as np
import pytest

from ops_app.validation.engine.compare import compare
from ops_app.validation.engine.tensors import bits_of, dtype_named, narrow, widen


def values(shape=(48, 256), seed=0):
    return np.random.default_rng(seed).normal(0, 2, shape).astype(np.float32)


def faulty(where, change, dtype="float16", shape=(48, 256)):
    golden = narrow(values(shape), dtype_named(dtype))
    actual = golden.copy()
    actual[where] = narrow(np.asarray(change(widen(golden[where])), np.float32), golden.dtype)
    return compare(actual, golden)


def garbage(part):
    return values(part.shape, seed=1) + 20


def said(result):
    return {pattern.code: str(pattern.statement) for pattern in result.diagnosis.patterns}


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn"])
@pytest.mark.parametrize(
    ("where", "code", "words"),
    [
        (np.s_[-1, -40:], "tail", "the last 40 elements, from [47, 216] on"),
        (np.s_[40:], "tail", "from [40, 0] on"),
        (np.s_[:, 5::32], "column_stride", "one column in every 32 is wrong, from column 5"),
        (np.s_[:, 77], "column", "column 77"),
        (np.s_[:, 250:], "row_tail", "columns 250 to 255"),
        (np.s_[:, 16:48], "columns", "columns 16 to 47"),
        (np.s_[9], "row", "row 9"),
        (np.s_[8:16], "rows", "rows 8 to 15"),
        (np.s_[1::8], "row_stride", "one row in every 8"),
        (np.s_[3, 32:64], "run", "[3, 32] to [3, 63]"),
        (np.s_[:], "everywhere", "All"),
    ],
)
def test_where_the_wrong_elements_lie(where, code, words, dtype):
    patterns = said(faulty(where, garbage, dtype))
    assert list(patterns) == [code]
    assert words in patterns[code]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (np.zeros_like, "zeros", "all zeros"),
        (lambda part: part * np.nan, "nan", "NaN"),
        (lambda part: part * np.inf, "infinity", "infinite"),
        (lambda part: part * 1.25, "factor", "factor, 1.25"),
        (lambda part: part / 2, "factor", "factor, 0.5"),
        (np.negative, "factor", "factor, -1"),
        (lambda part: part + 3, "offset", "constant, 3"),
        (lambda part: part * 0 + 7, "constant", "all 7"),
        (lambda part: np.roll(part, 1), "shifted", "by +1 elements"),
        (lambda part: np.roll(part, -256), "shifted", "by -256 elements"),
    ],
)
def test_what_the_wrong_elements_are(change, code, words, dtype):
    assert words in said(faulty(np.s_[:], change, dtype))[code]


def test_scattered_noise_has_no_pattern():
    places = np.unravel_index(np.random.default_rng(2).choice(48 * 256, 60), (48, 256))
    assert said(faulty(places, garbage)) == {}


def test_small_garbage_is_not_taken_for_a_factor():
    assert list(said(faulty(np.s_[:], lambda part: values(part.shape, seed=1) / 1000))) == [
        "everywhere"
    ]


def test_a_stride_in_a_tensor_of_one_axis():
    assert "every 32" in said(faulty(np.s_[::32], garbage, shape=(4096,)))["stride"]


def test_one_flipped_bit_is_shown_with_both_values_and_their_bits():
    golden = np.full((200, 1000), 0x0102, np.int16)
    actual = golden.copy()
    actual[150, 999] ^= 1 << 4
    result = compare(actual, golden)
    assert said(result) == {
        "one_element": "Only element [150, 999] is wrong.",
        "flipped_bit": "A single bit is flipped: bit 4.",
    }
    (worst,) = result.diagnosis.worst
    assert (worst.actual, worst.golden, worst.ulp) == ("274", "258", 16)
    assert (worst.actual_bits, worst.golden_bits) == ("0x0112", "0x0102")
    heatmap = result.diagnosis.heatmap
    ((row, column),) = np.argwhere(heatmap.wrong)
    assert heatmap.row_starts[row] <= 150 < heatmap.row_starts[row + 1]
    assert column == len(heatmap.column_starts) - 1


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float8_e4m3fn", "float4_e2m1"])
def test_truncation_fails_though_it_is_within_one_step(dtype):
    exact = values()
    golden = narrow(exact, dtype_named(dtype))
    truncated = (bits_of(golden) - (abs(widen(golden)) > abs(exact))).view(golden.dtype)
    result = compare(truncated, golden)
    assert result.status == "failed"
    assert "truncated" in said(result)["truncation"]


def test_a_few_wrong_elements_fail_in_fp8():
    dropped = faulty(np.s_[-1, -32:], np.zeros_like, "float8_e5m2", (512, 256))
    assert (dropped.status, list(said(dropped))) == ("failed", ["tail", "zeros"])
    assert faulty(np.s_[9, :32], garbage, "float8_e5m2", (512, 256)).status == "failed"


def test_a_standard_asked_for_by_name_is_applied_to_the_letter():
    golden = narrow(values() + 20, dtype_named("float8_e4m3fn"))
    lowered = (bits_of(golden) - (values(seed=1) > 0)).view(golden.dtype)
    result = compare(lowered, golden, standard="requant")
    assert (result.status, list(said(result))) == ("passed", ["truncation"])


def test_swapped_scales_are_named_in_the_scales_and_in_the_values():
    scales = abs(values((8, 2))) + 1
    swapped = scales.copy()
    swapped[3] = scales[3, ::-1]
    assert said(compare(swapped, scales))["swapped"] == "Elements [3, 0] and [3, 1] are swapped."
    assert "one another's values" in said(compare(scales[:, ::-1], scales))["swapped"]
    ratios = np.repeat([3, 1 / 3], 128).astype(np.float32)
    result = faulty(np.s_[3], lambda part: part * ratios, "float8_e4m3fn")
    assert "block of 128" in said(result)["block_factor"]


def test_histograms_count_every_element_once_and_the_result_stays_small():
    golden = np.ones((1000, 2000), np.float16)
    actual = golden.copy()
    actual[0, :3], actual[999, :2], actual[5, 5] = 1 + 2**-10, 1.5, np.nan
    result = compare(actual, golden)
    errors = {each.label: each.count for each in result.diagnosis.error_histogram if each.count}
    ulps = {each.label: each.count for each in result.diagnosis.ulp_histogram if each.count}
    assert errors == {"0": 1_999_994, "<1e-3": 3, "<1e0": 2, "NaN/Inf": 1}
    assert ulps == {"0": 1_999_994, "1": 3, "256-1023": 2, "NaN/Inf": 1}
    assert len(msgspec.json.encode(result)) < 32_000


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float8_e4m3fn"])
@pytest.mark.parametrize("where", [np.s_[:, ::2], np.s_[:24], values(seed=1) > 1.2])
def test_noise_of_one_step_passes_even_if_it_is_all_towards_zero(where, dtype):
    golden = narrow(values() + 20, dtype_named(dtype))
    actual = golden.copy()
    bits_of(actual)[where] -= 1
    assert compare(actual, golden).status == "passed"


def test_truncation_is_caught_among_many_zeros():
    exact = (values() - 2).clip(min=0)
    truncated = (bits_of(exact) >> 16).astype(np.uint16).view(dtype_named("bfloat16"))
    assert compare(truncated, narrow(exact, truncated.dtype)).status == "failed"


def test_a_pass_gets_a_coarser_heatmap_than_a_failure():
    golden = np.ones((64, 256), np.float32)
    grids = [compare(golden * factor, golden).diagnosis.heatmap.wrong for factor in (1, 2)]
    assert [np.shape(grid) for grid in grids] == [(8, 16), (32, 64)]
