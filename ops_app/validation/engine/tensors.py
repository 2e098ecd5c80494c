"""Tensors in memory: NumPy arrays in any of the number formats, and quick casts between them."""

from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dashboard.phrases import say
from ops_app.validation.engine.formats import FORMATS, NumberFormat, Shape, check_size, format_named

Tensor = NDArray[Any]
DType = np.dtype[Any]

# Elements worked on at a time: a formula's temporaries then stay in the processor's cache.
CHUNK = 2**16


@cache
def dtype_named(name: str) -> DType:
    dtype: DType = np.dtype(resolve_name(format_named(name).source.replace(".", ":")))
    return dtype


@cache
def format_of(dtype: DType) -> NumberFormat:
    held_as = (each for each in FORMATS if each.source.endswith(f".{dtype.name}"))
    return next(held_as, None) or format_named(dtype.name)


def allocate(shape: Shape, dtype: DTypeLike) -> Tensor:
    """A zeroed output. Refused if broadcasting makes it larger than a case may be."""
    check_size(format_of(np.dtype(dtype)).memory_bytes(shape), say("an output"))
    return np.zeros(shape, dtype)


def chunks(span: range, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, min(start + size, span.stop)) for start in span[::size])


def bits_of(tensor: Tensor) -> Tensor:
    return tensor.view(f"u{tensor.itemsize}")


def parts_of(tensor: Tensor) -> Tensor:
    """A flat complex tensor as rows of (real, imaginary)."""
    return np.ascontiguousarray(tensor).view(f"f{tensor.itemsize // 2}").reshape(-1, 2)


def widen(tensor: Tensor) -> Tensor:
    """Converts to a type to compute in: float32 for narrower floats, float64 for integers."""
    number = format_of(tensor.dtype)
    if number.kind == "complex":
        return tensor.astype(np.complex64) if number.bits < 64 else tensor
    if number.kind != "float":
        return tensor.astype(np.float64)
    if number.bits >= 32:
        return tensor
    if number.name == "bfloat16":
        return tensor.astype(np.float32)
    if number.name == "float16" and (bits_of(tensor) & 0x7C00).max(initial=0) < 0x7C00:
        # Without NaN or infinity, shifting the bits is exact, and four times faster than a cast.
        bits = tensor.view(np.int16).astype(np.uint32)
        bits <<= 13
        bits &= 0x8FFFFFFF
        values = bits.view(np.float32)
        values *= 2.0**112
        return values
    return look_up(code_values(tensor.dtype), bits_of(tensor))


def narrow(values: Tensor, dtype: DType) -> Tensor:
    """Rounds as the format's library does: to nearest, ties to even (HiFloat8: away from zero)."""
    with np.errstate(all="ignore"):
        if values.dtype != np.float32 or dtype.itemsize > 1 or format_of(dtype).kind != "float":
            return values.astype(dtype, copy=False)
        return look_up(_codes_by_upper_half(dtype), _upper_half(bits_of(values))).view(dtype)


def look_up(table: Tensor, codes: Tensor) -> Tensor:
    """`table[codes]`, faster. Codes wrap around, as a 4-bit value may have stray upper bits."""
    return np.asarray(table.take(codes, mode="wrap"))


def _upper_half(bits: Tensor) -> Tensor:
    """The upper 16 bits, the last of them set if any lower bit is. Rounding needs no more."""
    upper: Tensor = bits & 0xFFFF
    upper += 0xFFFF
    upper |= bits
    upper >>= 16
    return upper


@cache
def code_values(dtype: DType) -> Tensor:
    """The value of every bit pattern of a narrow float."""
    codes = np.arange(2 ** format_of(dtype).bits, dtype=f"u{dtype.itemsize}")
    with np.errstate(invalid="ignore"):
        return codes.view(dtype).astype(np.float32)


@cache
def _codes_by_upper_half(dtype: DType) -> Tensor:
    return bits_of((np.arange(2**16, dtype=np.uint32) << 16).view(np.float32).astype(dtype))


@cache
def value_range(dtype: DType) -> tuple[float, float]:
    """The least and the greatest finite value; for a complex format, of each part."""
    number = format_of(dtype)
    if number.kind == "complex":
        return value_range(np.dtype(f"f{dtype.itemsize // 2}"))
    if number.kind == "bool":
        return 0, 1
    if number.kind == "integer":
        least = 0 if number.name.startswith("u") else -(2 ** (number.bits - 1))
        return least, least + 2**number.bits - 1
    if number.bits > 16:
        return float(np.finfo(dtype).min), float(np.finfo(dtype).max)
    finite = code_values(dtype)[np.isfinite(code_values(dtype))]
    return float(finite.min()), float(finite.max())


@cache
def precision_of(dtype: DType) -> tuple[float, float]:
    """A float's step just above 1, and its least normal value; for a complex one, of each part."""
    number = format_of(dtype)
    if number.kind == "complex":
        return precision_of(np.dtype(f"f{dtype.itemsize // 2}"))
    if number.bits > 16:
        return float(np.finfo(dtype).eps), float(np.finfo(dtype).smallest_normal)
    values = _magnitudes(dtype)
    epsilon = float(values[values > 1][0] - 1)
    return epsilon, float(values[values > 0][0]) / epsilon


def spacing(magnitudes: Tensor, dtype: DType) -> Tensor:
    """The distance from each magnitude to the next greater value of the dtype, as float64."""
    if dtype.itemsize == 1:  # from a table, as HiFloat8's precision varies with the exponent
        values = _magnitudes(dtype)
        places = (values.searchsorted(magnitudes, "right") - 1).clip(0, values.size - 2)
        return np.asarray(np.diff(values)[places])
    epsilon, least_normal = precision_of(dtype)
    powers = np.maximum(magnitudes, least_normal, dtype=np.float64).view(np.int64) & (0x7FF << 52)
    return np.asarray(powers.view(np.float64) * epsilon)


@cache
def _magnitudes(dtype: DType) -> Tensor:
    values = code_values(dtype)
    return np.unique(np.abs(values[np.isfinite(values)])).astype(np.float64)


def to_bytes(tensor: Tensor) -> Tensor:
    """Raw values in row order. Formats under 8 bits are packed, lowest bits first."""
    raw = np.ascontiguousarray(tensor).reshape(-1).view(np.uint8)
    bits = format_of(tensor.dtype).bits
    if bits >= 8:
        return raw
    packed = np.zeros(format_of(tensor.dtype).file_bytes(raw.size), np.uint8)
    for place in range(8 // bits):
        values = raw[place :: 8 // bits]
        packed[: values.size] |= (values & (2**bits - 1)) * np.uint8(2 ** (place * bits))
    return packed


def from_bytes(raw: Tensor, dtype: DType) -> Tensor:
    """Undoes `to_bytes`, into a flat tensor that includes any padding in the last byte."""
    bits = format_of(dtype).bits
    if bits < 8:
        places = [(raw >> shift) & (2**bits - 1) for shift in range(0, 8, bits)]
        raw = np.stack(places, axis=-1).reshape(-1)
    return raw.view(dtype)
