import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine.kernels.swiglu_group_quant import KERNEL
from ops_app.validation.engine.tensors import bits_of, widen

MX = {"quant_mode": 1, "round_scale": True}


def giving(*rows, dtype=np.float16):
    """An x whose activation starts with these values in each row, as silu(64) is exactly 64."""
    x = np.zeros((len(rows), 256), dtype)
    x[:, :128] = 64
    for index, values in enumerate(rows):
        x[index, 128 : 128 + len(values)] = np.divide(values, 64)
    return x


def run(x, weight=None, group_index=None, scale=None, **attributes):
    optional = zip((weight, group_index, scale), (np.float32, np.int64, np.float32), strict=True)
    inputs = [None if values is None else np.array(values, dtype) for values, dtype in optional]
    return KERNEL.compute([x, *inputs], attributes)


def starts(golden, count):
    return widen(golden.tensor)[:, :count].tolist()


def test_block_mode_scales_the_greatest_finite_value_to_the_formats_limit():
    y, y_scale, y_origin = run(giving([896, -34, np.inf]))
    np.testing.assert_equal(starts(y, 3), [[448, -16, np.nan]])
    assert y_scale.tensor.tolist() == [[2]]
    assert y_origin is None


@pytest.mark.parametrize(("peak", "scale"), [(57344, 1), (57408, 2), (0, 2**-29)])
def test_round_scale_lifts_the_scale_to_a_power_of_two(peak, scale):
    assert run(giving([peak]), dst_type=35, round_scale=True)[1].tensor == scale


@pytest.mark.parametrize(
    ("dst_type", "values", "code"),
    [
        (36, [384, -160], 122),
        (35, [49152, -20480], 115),
        (40, [6, -2], 128),
        (41, [1.5, -0.5], 130),
    ],
)
def test_mx_mode_gives_an_e8m0_scale_for_each_32(dst_type, values, code):
    y, y_scale, _ = run(giving([12, -5]), dst_type=dst_type, **MX)
    assert starts(y, 2) == [values]
    assert y_scale.tensor.shape == (1, 2, 2)
    assert bits_of(y_scale.tensor)[0, 0, 0] == code


def test_static_mode_multiplies_each_group_by_its_scale_and_rounds_ties_away():
    x = giving([17, -17], [3], [5], [7], dtype=np.float32)
    y, y_scale, _ = run(x, None, [1, 0, 2], [1 / 16, 9, 2], quant_mode=2)
    assert starts(y, 2) == [[1.125, -1.125], [6, 0], [10, 0], [0, 0]]
    assert y.defined is None
    assert y_scale.defined == ()


def test_dynamic_mode_scales_each_group_by_its_maximum():
    y, y_scale, _ = run(giving([30, 2], [-60], [5]), None, [2, 0, 1], quant_mode=3)
    assert starts(y, 2) == [[7.5, 0.5], [-15, 0], [15, 0]]
    np.testing.assert_allclose(y_scale.tensor, [4, 1e-8 / 15, 1 / 3], rtol=1e-6)
    assert (y_scale.tensor.dtype, y_scale.defined) == (np.float32, (range(1), range(2, 3)))


def test_dynamic_mode_uses_one_scale_without_groups_and_origin_is_weighted():
    attributes = {"quant_mode": 3, "dst_type_max": 56, "output_origin": True}
    y, y_scale, y_origin = run(giving([7], [28]), [2, 4], **attributes)
    assert (starts(y, 1), y_scale.tensor.tolist()) == ([[7], [56]], [2])
    assert (starts(y_origin, 1), y_origin.tensor.dtype) == ([[14], [112]], np.float16)


@pytest.mark.parametrize("mode", [2, 3])
def test_hifloat8_modes_write_the_rows_past_the_groups_and_take_0_for_no_clamp(mode):
    attributes = {"quant_mode": mode, "output_origin": True, "clamp_limit": 0}
    y, _, y_origin = run(giving([15], [9]), [1, 2], [1], [1], **attributes)
    assert (starts(y, 1), y.defined) == ([[15], [0]], None)
    assert (starts(y_origin, 1), y_origin.defined) == ([[15], [18]], None)


def test_block_modes_leave_the_rows_past_the_groups_undefined():
    y, y_scale, _ = run(giving([15], [9]), None, [1])
    assert (y.defined, y_scale.defined) == ((range(128),), (range(1),))


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_the_clamp_bounds_the_gate_above_and_the_other_half_on_both_sides(dtype):
    x = np.zeros((1, 256), dtype)
    x[0, [0, 1, 128, 129]] = 5, -5, -9, 9
    y_origin = run(x, quant_mode=3, output_origin=True, clamp_limit=2)[2]
    expected = [[2 / (1 + np.exp(-2)) * -2, -5 / (1 + np.exp(5)) * 2]]
    np.testing.assert_allclose(starts(y_origin, 2), expected, rtol=1e-3)


@pytest.mark.parametrize("attributes", [{}, MX | {"dst_type": 40}, {"quant_mode": 3}])
def test_many_pieces_give_what_single_rows_do(attributes):
    x = np.random.default_rng(0).standard_normal((70, 4096)).astype(np.float16)
    by_row = [run(row[None], None, [1], **attributes) for row in x]
    whole = run(x, None, [1] * 70, **attributes)
    for index in (0, 1):
        assert whole[index].tensor.tobytes() == b"".join(r[index].tensor.tobytes() for r in by_row)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"quant_mode": 4}, "quant_mode"),
        ({"quant_mode": 1}, "round_scale"),
        ({"quant_mode": 2}, "needs scale"),
        ({"quant_mode": 2, "scale": [1, 2]}, "needs scale"),
        ({"quant_mode": 3, "dst_type_max": 0}, "dst_type_max"),
        ({"dst_type": 40}, "dst_type"),
        ({"dst_type": 34}, "dst_type"),
        ({"dst_type": "fp8"}, "dst_type"),
        ({"block_size": 32}, "block_size"),
        ({"clamp_limit": 0}, "clamp_limit"),
        ({"output_origin": True}, "output_origin"),
        ({"colour": 1}, "no attribute colour"),
        ({"weight": [1, 2]}, "weight"),
        ({"group_index": [2, -1]}, "group_index"),
        ({"group_index": [[1]]}, "group_index"),
        ({"x": np.ones((1, 256), np.float32)}, "x must be float16 or bfloat16"),
        ({"x": np.ones((1, 256), np.float64), "quant_mode": 3}, "x must be"),
        ({"x": np.ones((2, 128), np.float16)}, "multiple of 256"),
        ({"x": np.ones((0, 256), np.float16)}, "x must not be empty"),
        ({"x": np.ones(256, np.float16)}, "x must have 2 to 8 axes"),
    ],
)
def test_forbidden_arguments_are_refused_by_name(arguments, named):
    with pytest.raises(InputError, match=named):
        run(**{"x": giving([1])} | arguments)


def test_e1m2_gives_nan_and_infinity_no_magnitude():
    x = giving([np.inf, -np.inf, np.nan, -np.nan, 1, -1])
    y, y_scale, _ = run(x, **MX, dst_type=41)
    assert y.tensor.view(np.uint8)[0, :6].tolist() == [0, 8, 0, 0, 0, 8]
    assert y_scale.tensor.view(np.uint8)[0, 0, 0] == 0xFF
