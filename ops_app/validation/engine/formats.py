"""The dtypes that a tensor can have here, and the limits on its shape and size."""

import math
from typing import Literal, NamedTuple

from dashboard.dtypes import dtype_label, find_dtype
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, format_size
from dashboard.phrases import Message, say

MAX_CASE_BYTES = 8 * GIB
MAX_RANK = 32

Shape = tuple[int, ...]


class NumberFormat(NamedTuple):
    name: str
    bits: int
    kind: Literal["float", "complex", "integer", "bool"]
    source: str  # the scalar type that holds it in memory, one value to a byte or more

    def file_bytes(self, count: int) -> int:
        return -(-count * self.bits // 8)

    def memory_bytes(self, shape: Shape) -> int:
        return math.prod(shape) * self.file_bytes(1)


FORMATS = (
    NumberFormat("float64", 64, "float", "numpy.float64"),
    NumberFormat("float32", 32, "float", "numpy.float32"),
    NumberFormat("float16", 16, "float", "numpy.float16"),
    NumberFormat("bfloat16", 16, "float", "ml_dtypes.bfloat16"),
    NumberFormat("float8_e4m3fn", 8, "float", "ml_dtypes.float8_e4m3fn"),
    NumberFormat("float8_e5m2", 8, "float", "ml_dtypes.float8_e5m2"),
    NumberFormat("float8_e8m0", 8, "float", "ml_dtypes.float8_e8m0fnu"),
    NumberFormat("hifloat8", 8, "float", "en_dtypes.hifloat8"),
    NumberFormat("float4_e2m1", 4, "float", "ml_dtypes.float4_e2m1fn"),
    NumberFormat("float4_e1m2", 4, "float", "en_dtypes.float4_e1m2"),
    NumberFormat("complex128", 128, "complex", "numpy.complex128"),
    NumberFormat("complex64", 64, "complex", "numpy.complex64"),
    NumberFormat("complex32", 32, "complex", "ml_dtypes.complex32"),
    *(
        NumberFormat(f"{sign}int{bits}", bits, "integer", f"numpy.{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    ),
    NumberFormat("int4", 4, "integer", "ml_dtypes.int4"),
    NumberFormat("uint1", 1, "integer", "ml_dtypes.uint1"),
    NumberFormat("bool", 8, "bool", "numpy.bool"),
)
_BY_NAME = {row.name: row for row in FORMATS}


def find_format(name: str) -> NumberFormat | None:
    """Takes any spelling of `dashboard.dtypes`. A dtype such as string has no number format."""
    return _BY_NAME.get(name) or _BY_NAME.get(dtype_label(find_dtype(name) or ""))


def format_named(name: str) -> NumberFormat:
    if found := find_format(name):
        return found
    raise InputError(say("{name!r} is not a known dtype", name=name))


def shape_text(shape: Shape) -> str:
    return "x".join(map(str, shape)) or "scalar"


def check_shape(shape: Shape) -> None:
    # An empty tensor takes no memory, but NumPy must still be able to hold its other axes.
    if len(shape) > MAX_RANK or math.prod(filter(None, shape)) >= 2**56:
        raise InputError(
            say("a shape may have at most {limit} axes and 2^56 elements", limit=MAX_RANK)
        )


def check_size(size: int, what: Message) -> None:
    if size > MAX_CASE_BYTES:
        limit = format_size(MAX_CASE_BYTES)
        raise InputError(
            say(
                "{what} would take {size}, over the limit of {limit}",
                what=what,
                size=format_size(size),
                limit=limit,
            )
        )
