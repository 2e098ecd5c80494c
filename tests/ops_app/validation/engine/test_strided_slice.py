import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

from dashboard.files.problems import InputError
from ops_app.validation.engine.kernels.strided_slice import KERNEL, MASKS, by_offsets


def encode(index, noise):
    """An index as TensorFlow encodes it. `noise` fills every field that must not matter."""
    masks, rows = dict.fromkeys(MASKS, 0), []
    for n, entry in enumerate(index):
        bits = {"begin": noise & 1, "end": noise & 2}
        if entry is ...:
            bits |= {"ellipsis": True, "new_axis": noise & 4, "shrink_axis": noise & 8}
            rows.append((noise, noise, 1))
        elif entry is None:
            bits |= {"new_axis": True, "shrink_axis": noise & 4}
            rows.append((noise, noise, 1))
        elif isinstance(entry, int):
            bits["shrink_axis"] = True
            rows.append((entry, noise, 1))
        else:
            bits = {"begin": entry.start is None, "end": entry.stop is None}
            bounds = (noise if at is None else at for at in (entry.start, entry.stop))
            rows.append((*bounds, entry.step or 1))
        for name, is_set in bits.items():
            masks[name] |= bool(is_set) << n
    vectors = list(np.array(rows, np.int64).reshape(-1, 3).T)
    return vectors, {f"{name}_mask": mask for name, mask in masks.items()}


def assert_equals_numpy(shape, index, noise):
    x = np.arange(np.prod(shape, dtype=int), dtype=np.int32).reshape(shape)
    vectors, masks = encode(index, noise)
    (golden,) = KERNEL.compute([x, *vectors], masks)
    np.testing.assert_array_equal(golden.tensor, x[index], strict=True)
    np.testing.assert_array_equal(by_offsets(x, *vectors, **masks), x[index], strict=True)


@given(array_shapes(min_dims=0, max_dims=5, min_side=0), st.data(), st.integers(0, 15))
def test_it_equals_numpy_indexing(shape, data, noise):
    index = data.draw(basic_indices(shape, allow_newaxis=True))
    assert_equals_numpy(shape, index if isinstance(index, tuple) else (index,), noise)


BOUNDS = st.none() | st.integers(-9, 9) | st.sampled_from([-(2**63), 2**63 - 1])


@given(st.integers(0, 6), BOUNDS, BOUNDS, BOUNDS.filter(bool))
def test_bounds_outside_the_axis_are_clipped(size, start, stop, step):
    assert_equals_numpy((2, size), (..., slice(start, stop, step)), 0)


@pytest.mark.parametrize(
    ("begin", "strides", "masks", "cause"),
    [
        ([0], [0], {}, r"strides\[0\] must not be 0"),
        ([0], [1, 1], {}, "strides must be as long as begin"),
        ([0, 0, 0], [1, 1, 1], {}, "begin addresses 3 axes, but x has 2"),
        ([0, 0], [1, 1], {"ellipsis_mask": 3}, "ellipsis_mask may have only one bit"),
        ([0, 4], [1, 1], {"shrink_axis_mask": 2}, r"begin\[1\] is 4, outside an axis of 4"),
        ([0], [-1], {"shrink_axis_mask": 1}, "must be positive"),
        ([0], [1], {"end_mask": -1}, "end_mask"),
    ],
)
def test_forbidden_arguments_are_refused_by_name(begin, strides, masks, cause):
    inputs = [np.zeros((3, 4), np.int8), np.array(begin), np.array(begin), np.array(strides)]
    with pytest.raises(InputError, match=cause):
        KERNEL.compute(inputs, masks)
