import math

import numpy as np
import pytest
from msgspec.structs import replace

from dashboard.files.problems import InputError
from ops_app.validation.engine.cases import Case, Input
from ops_app.validation.engine.inputs import generate_inputs, with_attribute_values
from ops_app.validation.engine.tensors import widen


def drawn(dtype, *data_range, size=4096):
    return generate_inputs(Case("c", "op", (Input(dtype, (size,), data_range=data_range),)))[0]


def test_the_seed_alone_fixes_the_values():
    case = Case("c", "op", (Input("float16", (4,)), Input("float16", (4,))))
    first, second = generate_inputs(case)
    assert first.tobytes().hex() == "34bd92b8da3b743f"  # dumps made last year must still match
    assert generate_inputs(case, {0: None})[1].tolist() == second.tolist() != first.tolist()
    assert generate_inputs(replace(case, seed=1))[0].tolist() != first.tolist()


@pytest.mark.parametrize(
    ("dtype", "data_range", "least", "greatest"),
    [
        ("int32", (), -2, 2),
        ("uint8", (-5, 999), 0, 255),
        ("bfloat16", (1, 8), 1, 8),
        ("float16", (-1e9, 1e9), -65504, 65504),
        ("float32", (3, 3), 3, 3),
        ("int64", (-(2**63), 2**63 - 1), -(2**63), 2**63 - 1),
        ("uint64", (0, math.inf), 0, 2**64 - 1),
        ("bool", (0, 1), False, True),
    ],
)
def test_values_fill_their_range_as_far_as_the_dtype_goes(dtype, data_range, least, greatest):
    values = drawn(dtype, *data_range).tolist()
    assert (min(values), max(values)) == (least, greatest)


def test_values_after_the_bounds_occur():
    values = widen(drawn("bfloat16", 1, 2, math.nan, -math.inf, -0.0, size=16))
    assert np.isnan(values).any()
    assert np.isneginf(values).any()
    assert np.signbit(values[values == 0]).all()
    assert (values == 0).any()


def test_a_whole_range_has_small_values_as_well_as_large():
    values = np.abs(drawn("float32", -math.inf, math.inf))
    assert 0.3 < (values < 1).mean() < 0.7
    assert np.isinf(values).any()


def test_an_attribute_supplies_the_input_it_is_named_after():
    case = Case("c", "op", (Input("float32", (2,)), Input("int64", (2,))), (), {"axes": [1, 7]})
    axes = with_attribute_values(case, generate_inputs(case), ["x", "axes"])[1]
    assert (axes.dtype, axes.tolist()) == (np.int64, [1, 7])
    with pytest.raises(InputError, match="attribute axes cannot be"):
        with_attribute_values(replace(case, attributes={"axes": "all"}), [None] * 2, ["x", "axes"])
