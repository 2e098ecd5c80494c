import numpy as np
import pytest

from ops_app.validation.engine.formats import FORMATS, find_format
from ops_app.validation.engine.tensors import (
    bits_of,
    dtype_named,
    format_of,
    from_bytes,
    narrow,
    to_bytes,
    widen,
)

NARROW_FLOATS = [each.name for each in FORMATS if each.kind == "float" and each.bits <= 16]


@pytest.mark.parametrize("number", FORMATS, ids=lambda number: number.name)
def test_each_format_has_its_own_numpy_type(number):
    assert format_of(dtype_named(number.name)) == number


def test_names_of_definitions_of_ttk_and_of_torch_are_known():
    names = ["DT_BF16", "DT_FLOAT", "torch.float16", "double", "DT_FLOAT8_E8M0", "DT_STRING"]
    found = [number and number.name for number in map(find_format, names)]
    assert found == ["bfloat16", "float32", "float16", "float64", "float8_e8m0", None]


@pytest.mark.parametrize("name", NARROW_FLOATS)
def test_widening_equals_the_librarys_cast_for_every_code(name):
    dtype = dtype_named(name)
    every = np.arange(2 ** format_of(dtype).bits, dtype=f"u{dtype.itemsize}").view(dtype)
    with np.errstate(invalid="ignore"):
        expected = every.astype(np.float32)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(widen(every), expected)
    assert widen(every[finite]).tobytes() == expected[finite].tobytes()
    assert widen(every[1:2].reshape(())) == expected[1]


@pytest.mark.parametrize("name", NARROW_FLOATS)
def test_narrowing_equals_the_librarys_cast_at_and_around_every_tie(name):
    upper = np.arange(2**16, dtype=np.uint32) << 16
    values = np.concatenate([upper, upper + 1, upper - 1, upper + 0x8000]).view(np.float32)
    with np.errstate(all="ignore"):
        expected = values.astype(dtype_named(name))
    np.testing.assert_array_equal(bits_of(narrow(values, expected.dtype)), bits_of(expected))


def test_hifloat8_rounds_ties_away_from_zero_and_fp8_to_even():
    ties = np.array([1.0625, -1.0625], np.float32)
    assert widen(narrow(ties, dtype_named("hifloat8"))).tolist() == [1.125, -1.125]
    assert widen(narrow(ties, dtype_named("float8_e4m3fn"))).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("name", "values", "packed"),
    [
        ("float4_e2m1", [0.5, -6, 1], [0xF1, 0x02]),
        ("int4", [-1, 2], [0x2F]),
        ("uint1", [1, 0, 0, 0, 0, 0, 1, 0, 1], [0x41, 0x01]),
    ],
)
def test_small_formats_are_packed_lowest_bits_first(name, values, packed):
    tensor = np.array(values).astype(dtype_named(name))
    assert to_bytes(tensor).tolist() == packed
    assert widen(from_bytes(to_bytes(tensor), tensor.dtype))[: len(values)].tolist() == values
