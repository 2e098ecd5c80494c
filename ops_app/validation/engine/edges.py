"""The kinds of case that a generated suite tries on each column of a dtype matrix."""

import math
from enum import StrEnum
from typing import NamedTuple

from ops_app.validation.engine.formats import Shape


class Edge(StrEnum):
    TYPICAL = "typical"
    EMPTY = "empty"
    ONE_ELEMENT = "one_element"
    UNALIGNED_TAIL = "unaligned_tail"
    NON_FINITE = "non_finite"
    SUBNORMAL = "subnormal"
    ROUNDING_TIES = "rounding_ties"


class Column(NamedTuple):
    """One column of an operator's dtype matrix, in the names of `formats.FORMATS`."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


_SHAPES = {Edge.EMPTY: (0, 64), Edge.ONE_ELEMENT: (1, 1), Edge.UNALIGNED_TAIL: (7, 131)}

# Bits after the binary point, and the exponent of the least normal value.
_FLOATS = {
    "float64": (52, -1022),
    "float32": (23, -126),
    "float16": (10, -14),
    "bfloat16": (7, -126),
    "float8_e4m3fn": (3, -6),
    "float8_e5m2": (2, -14),
    "hifloat8": (3, -15),
    "complex64": (23, -126),
    "complex32": (10, -14),
}


def edge_shape(edge: Edge) -> Shape:
    """The shape that tests this edge, for an operator that takes any shape."""
    return _SHAPES.get(edge, (16, 256))


def edge_range(edge: Edge, dtype: str, low: float = -2, high: float = 2) -> tuple[float, ...]:
    """A data range with the edge's values added. Empty if the dtype has no such values."""
    if edge not in (Edge.NON_FINITE, Edge.SUBNORMAL, Edge.ROUNDING_TIES):
        return low, high
    if dtype not in _FLOATS:
        return ()
    digits, least_exponent = _FLOATS[dtype]
    step, least_normal = 2.0**-digits, 2.0**least_exponent
    if edge is Edge.NON_FINITE:
        return low, high, math.nan, math.inf, -math.inf
    if edge is Edge.SUBNORMAL:
        least = least_normal * step
        return low, high, least, -least, least_normal / 2, least_normal, 0.0, -0.0
    # Sums and products of these lie halfway between two values of the format.
    return low, high, 1.0, 1 + step, 1 + 3 * step, step / 2, -step / 2, 1.5
