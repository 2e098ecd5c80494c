"""The shapes and dtypes of results, which a profiler does not record. None is unknown."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from rules_app.advisor.engine.graph.nodes import Node, Shape

FLOATS = ("DT_FLOAT16", "DT_BF16", "DT_FLOAT")  # a cast among these is no step of a pattern


def broadcast(*shapes: Shape | None) -> Shape | None:
    known = [shape for shape in shapes if shape is not None]
    if len(known) < len(shapes):
        return None
    if all(shape == known[0] for shape in known):
        return known[0]
    sizes = zip_longest(*(shape[::-1] for shape in known), fillvalue=1)
    return tuple(math.prod(set(each)) for each in sizes)[::-1]


def promoted(operands: Sequence[Node]) -> str | None:
    dtypes = {operand.dtype for operand in operands}
    if len(dtypes) == 1:
        return dtypes.pop()
    return "DT_FLOAT" if dtypes <= {*FLOATS} else None


def from_the_end(axis: int, shape: Shape | None) -> int:
    """Patterns number axes from the end, so that they hold for any number of them."""
    return axis - len(shape) if shape and axis >= 0 else axis


def with_axis(shape: Shape | None, axis: int, *sizes: int) -> Shape | None:
    """With `sizes` in place of that axis."""
    if not shape:
        return shape
    at = range(len(shape))[axis]
    return (*shape[:at], *sizes, *shape[at + 1 :])


def resolved(sizes: Sequence[int], count: int) -> Shape:
    """With the size given as -1 worked out from the number of elements."""
    return tuple(count // (-math.prod(sizes) or 1) if size == -1 else size for size in sizes)


def reshaped(name: str, shape: Shape, arguments: Sequence[object]) -> Shape | None:
    match name, *arguments:
        case "view" | "reshape" | "_unsafe_view", tuple(sizes):
            return resolved(sizes, math.prod(shape))
        case "view_as" | "reshape_as", Node() as other:
            return other.shape
        case "unflatten", int(axis), tuple(sizes), *_:
            return with_axis(shape, axis, *resolved(sizes, shape[axis]))
        case "flatten", int(first), int(last) if shape:
            first, last = first % len(shape), last % len(shape) + 1
            return (*shape[:first], math.prod(shape[first:last]), *shape[last:])
        case "unsqueeze", int(axis):
            return with_axis((*shape, 0), axis, 1, (*shape, 0)[axis])[:-1]  # type: ignore[index]
        case "squeeze", int(axis):
            return with_axis(shape, axis) if shape and shape[axis] == 1 else shape
        case ("squeeze",):
            return tuple(size for size in shape if size != 1)
    return None


def multiplied(left: Shape | None, right: Shape | None) -> Shape | None:
    if not left or not right or len(right) < 2:
        return None
    return (*(broadcast(left[:-2], right[:-2]) or ()), *left[-2:-1], right[-1])


def result_shape(name: str, x: Node, arguments: Sequence[object]) -> Shape | None:
    """For an operator with no lowering of its own. Most keep their first input's shape."""
    match name, *arguments:
        case "topk", int(k), int(axis), *_:
            return with_axis(x.shape, axis, k)
        case "gather", _, Node() as index, *_:
            return index.shape
        case "expand", tuple(sizes), *_ if x.shape is not None:
            return broadcast(x.shape, tuple(abs(size) for size in sizes))
        case "view_as_complex", *_:
            return with_axis(x.shape, -1)
        case "view_as_real", *_ if x.shape is not None:
            return (*x.shape, 2)
        case "index" | "index_select" | "embedding" | "topk" | "expand", *_:
            return None
    return x.shape
