"""StridedSlice, with TensorFlow's meaning for all five masks."""

import math
from types import EllipsisType

import numpy as np

from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.edges import Column, Edge, edge_range
from ops_app.validation.engine.formats import MAX_RANK, Shape
from ops_app.validation.engine.kernels.base import Kernel, require
from ops_app.validation.engine.references import Golden
from ops_app.validation.engine.tensors import Tensor, chunks

MASKS = ("begin", "end", "ellipsis", "new_axis", "shrink_axis")
DTYPES = (
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
    *("float32", "float16", "bfloat16", "bool", "complex32", "complex64"),
    *("hifloat8", "float8_e5m2", "float8_e4m3fn"),
)


def strided_slice(
    x: Tensor,
    begin: Tensor,
    end: Tensor,
    strides: Tensor,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Golden:
    require(begin.ndim <= 1, say("begin must have one axis"))
    require(begin.size <= MAX_RANK, say("begin may have at most {limit} entries", limit=MAX_RANK))
    for name, tensor in (("end", end), ("strides", strides)):
        require(
            tensor.ndim <= 1 and tensor.size == begin.size,
            say("{name} must be as long as begin", name=name),
        )
        require(
            tensor.dtype == begin.dtype,
            say("{name} must be {dtype}, as begin is", name=name, dtype=begin.dtype),
        )
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    for name, mask in zip(MASKS, masks, strict=True):
        require(mask >= 0, say("{name}_mask must not be negative", name=name))
    require(
        ellipsis_mask & (ellipsis_mask - 1) == 0, say("ellipsis_mask may have only one bit set")
    )

    index: list[EllipsisType | int | slice | None] = []
    for n, (start, stop, stride) in enumerate(_entries(begin, end, strides)):
        if ellipsis_mask >> n & 1:
            index.append(...)
        elif new_axis_mask >> n & 1:
            index.append(None)
        elif shrink_axis_mask >> n & 1:
            require(
                stride > 0,
                say(
                    "strides[{index}] must be positive, as shrink_axis_mask drops its axis", index=n
                ),
            )
            index.append(start)
        else:
            require(stride != 0, say("strides[{index}] must not be 0", index=n))
            first = None if begin_mask >> n & 1 else start
            index.append(slice(first, None if end_mask >> n & 1 else stop, stride))
    if ... not in index:
        index.append(...)
    _check_bounds(x.shape, index)
    return Golden(np.array(x[tuple(index)], order="C"), exact=True)


def _entries(begin: Tensor, end: Tensor, strides: Tensor) -> list[tuple[int, int, int]]:
    return list(zip(*(each.ravel().tolist() for each in (begin, end, strides)), strict=True))


def _check_bounds(shape: Shape, index: list[EllipsisType | int | slice | None]) -> None:
    spare = len(shape) - sum(isinstance(entry, int | slice) for entry in index)
    require(
        spare >= 0,
        say(
            "begin addresses {addressed} axes, but x has {axes}",
            addressed=len(shape) - spare,
            axes=len(shape),
        ),
    )
    axis = 0
    for n, entry in enumerate(index):
        if isinstance(entry, int):
            size = shape[axis]
            require(
                -size <= entry < size,
                say(
                    "begin[{index}] is {entry}, outside an axis of {size}",
                    index=n,
                    entry=entry,
                    size=size,
                ),
            )
        axis += spare if entry is ... else entry is not None


def by_offsets(x: Tensor, begin: Tensor, end: Tensor, strides: Tensor, **masks: int) -> Tensor:
    """The same result as a device gets it: by address arithmetic, with no NumPy slicing."""

    def has(mask: str, n: int) -> bool:
        return bool(masks.get(f"{mask}_mask", 0) >> n & 1)

    entries = _entries(begin, end, strides)
    axes = [(size, math.prod(x.shape[axis + 1 :])) for axis, size in enumerate(x.shape)]
    origin = 0
    walks: list[tuple[int, int]] = []  # the length and the step, in elements, of each output axis
    for n, (start, stop, stride) in enumerate(entries):
        if has("ellipsis", n):
            later = sum(not has("new_axis", other) for other in range(n + 1, len(entries)))
            walks += [axes.pop(0) for _ in range(len(axes) - later)]
        elif has("new_axis", n):
            walks.append((1, 0))
        elif has("shrink_axis", n):
            size, pitch = axes.pop(0)
            origin += start % size * pitch
        else:
            size, pitch = axes.pop(0)
            first, last = (0, size) if stride > 0 else (size - 1, -1)
            low, high = sorted((first, last))
            start, stop = (min(max(at + size * (at < 0), low), high) for at in (start, stop))
            start, stop = first if has("begin", n) else start, last if has("end", n) else stop
            length = max(0, -((start - stop) // stride))
            origin += start * pitch
            walks.append((length, stride * pitch if length > 1 else 0))
    return _gather(x.reshape(-1), origin, walks + axes)


def _gather(source: Tensor, origin: int, walks: list[tuple[int, int]]) -> Tensor:
    result = np.empty([length for length, _ in walks], source.dtype)
    for part in chunks(range(result.size)):
        rest = np.arange(part.start, part.stop)
        offsets = np.full_like(rest, origin)
        for length, step in reversed(walks):
            rest, position = np.divmod(rest, length)
            offsets += position * step
        result.reshape(-1)[part] = source.take(offsets)
    return result


# For each edge: the shape of x, begin, end, strides, the masks, and the shape of y.
_Example = tuple[Shape, list[int], list[int], list[int], dict[str, int], Shape]
_MIRRORED: _Example = ((8, 64), [0, 0], [0, 0], [1, -1], {"begin_mask": 3, "end_mask": 3}, (8, 64))
_EXAMPLES: dict[Edge, _Example] = {
    Edge.TYPICAL: (
        (6, 12, 5, 64),
        [2, 0, 0, 0, 60],
        [3, 9, 0, 0, 0],
        [1, 2, 1, 1, -3],
        {
            "begin_mask": 2,
            "end_mask": 16,
            "ellipsis_mask": 4,
            "new_axis_mask": 8,
            "shrink_axis_mask": 1,
        },
        (5, 5, 1, 21),
    ),
    Edge.EMPTY: ((6, 64), [4], [2], [1], {}, (0, 64)),
    Edge.ONE_ELEMENT: ((6, 64), [-1, 7], [99, 8], [1, 1], {}, (1, 1)),
    Edge.UNALIGNED_TAIL: ((9, 140), [1, 3], [-1, 134], [1, 1], {}, (7, 131)),
    Edge.NON_FINITE: _MIRRORED,
    Edge.SUBNORMAL: _MIRRORED,
}


def propose(column: Column, edge: Edge) -> Case | None:
    dtype, index_dtype = column.inputs[:2]
    data_range = edge_range(edge, dtype, -100, 100)
    if edge not in _EXAMPLES or not data_range:
        return None
    shape, begin, end, strides, masks, result = _EXAMPLES[edge]
    inputs = Input(dtype, shape, data_range=data_range), *[Input(index_dtype, (len(begin),))] * 3
    attributes = {"begin": begin, "end": end, "strides": strides, **masks}
    return Case(edge, "strided_slice", inputs, (Output(dtype, result),), attributes)


KERNEL = Kernel(
    strided_slice,
    dtypes={"x": DTYPES, **dict.fromkeys(("begin", "end", "strides"), ("int32", "int64"))},
    propose=propose,
    twin=by_offsets,
)
