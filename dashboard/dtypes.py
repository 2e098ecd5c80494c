"""Dtypes as people write them, and which casts between them keep every value."""

import re
from collections.abc import Iterable
from functools import lru_cache

from dashboard.files.problems import InputError
from dashboard.phrases import say

# CANN's `ge::DataType`, in the order of its numbers, from 0. No dtype has the number 5.
_DTYPES = """
    FLOAT FLOAT16 INT8 INT32 UINT8 - INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING
    DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16
    RESOURCE STRING_REF DUAL VARIANT BF16 UNDEFINED INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8
    FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2
    HIFLOAT4 MAX
"""
DTYPES = {f"DT_{name}": number for number, name in enumerate(_DTYPES.split()) if name != "-"}

_LABELS = {"DT_FLOAT": "float32", "DT_DOUBLE": "float64", "DT_BF16": "bfloat16"}
_NICKNAMES = {
    "half": "DT_FLOAT16",
    "fp16": "DT_FLOAT16",
    "fp32": "DT_FLOAT",
    "fp64": "DT_DOUBLE",
    "long": "DT_INT64",
    "hif8": "DT_HIFLOAT8",
    "fp8_e4m3": "DT_FLOAT8_E4M3FN",
    "fp8_e4m3fn": "DT_FLOAT8_E4M3FN",
    "fp8_e5m2": "DT_FLOAT8_E5M2",
    "float8_e8m0fnu": "DT_FLOAT8_E8M0",
    "float4_e2m1fn": "DT_FLOAT4_E2M1",
    "c32": "DT_COMPLEX32",
    "c64": "DT_COMPLEX64",
    "c128": "DT_COMPLEX128",
}

# Exponent bits, and significand bits including the implicit leading one.
_FLOATS = {
    "DT_DOUBLE": (11, 53),
    "DT_FLOAT": (8, 24),
    "DT_BF16": (8, 8),
    "DT_FLOAT16": (5, 11),
    "DT_FLOAT8_E5M2": (5, 3),
    "DT_FLOAT8_E4M3FN": (4, 4),
    "DT_FLOAT4_E2M1": (2, 2),
}
_COMPLEX_PARTS = {
    "DT_COMPLEX32": "DT_FLOAT16",
    "DT_COMPLEX64": "DT_FLOAT",
    "DT_COMPLEX128": "DT_DOUBLE",
}
_INTEGER = re.compile(r"DT_(U?)INT(\d+)")


def dtypes_named(names: str) -> tuple[str, ...]:
    """For a table in the source: "FLOAT BF16" gives ("DT_FLOAT", "DT_BF16")."""
    return tuple(f"DT_{name}" for name in names.split())


def dtype_label(dtype: str) -> str:
    """DT_BF16 is bfloat16, as in torch and in ops-info files."""
    return _LABELS.get(dtype) or dtype.removeprefix("DT_").lower()


_SPELLINGS = {
    spelling: dtype
    for dtype in DTYPES
    for spelling in (dtype.removeprefix("DT_").lower(), dtype_label(dtype))
} | _NICKNAMES


def find_dtype(text: str) -> str | None:
    """Takes ge::DT_FLOAT16, torch.float16, FP16 and half alike."""
    bare = re.sub(r"^(ge::)?dt_|^(torch|np|numpy)\.", "", text.strip().lower())
    return _SPELLINGS.get(bare)


def parse_dtype(text: str) -> str:
    if dtype := find_dtype(text):
        return dtype
    raise InputError(
        say("{text} is not a dtype; write one as float16, bf16 or DT_INT32", text=repr(text))
    )


@lru_cache(256)  # sorting dtypes is most of the work of indexing a release
def dtype_order(dtype: str) -> tuple[int, int, str]:
    """Floats, then integers, then the rest; the wider first."""
    label = dtype_label(dtype)
    families = ("(b|hi)?float", "u?int", "bool", "complex", "")
    family = next(i for i, pattern in enumerate(families) if re.match(pattern, label))
    bits = re.search(r"\d+", label)
    return family, -int(bits[0]) if bits else 0, label.removeprefix("b") + label[0]


def dtype_labels(dtypes: Iterable[str]) -> list[str]:
    """Each dtype once, in the order that pages list them."""
    return [dtype_label(dtype) for dtype in sorted(set(dtypes), key=dtype_order)]


def dtype_distance(source: str, target: str) -> tuple[bool, int]:
    """Whether they are different kinds of number, and how many bits apart they are."""
    (family, bits, _), (other_family, other_bits, _) = dtype_order(source), dtype_order(target)
    return family != other_family, abs(bits - other_bits)


def is_lossless(source: str, target: str) -> bool:
    """Whether `target` holds every value of `source`. False where that is not known."""
    if target in _COMPLEX_PARTS:
        source, target = _COMPLEX_PARTS.get(source, source), _COMPLEX_PARTS[target]
    if source in _FLOATS and target in _FLOATS:
        return all(a <= b for a, b in zip(_FLOATS[source], _FLOATS[target], strict=True))
    values = _integer_range(source)
    if target in _FLOATS:
        exact = 2 ** _FLOATS[target][1]
        room: tuple[int, int] | None = (-exact, exact)
    else:
        room = _integer_range(target)
    return bool(values and room and room[0] <= values[0] and values[1] <= room[1])


def _integer_range(dtype: str) -> tuple[int, int] | None:
    match = _INTEGER.fullmatch("DT_UINT1" if dtype == "DT_BOOL" else dtype)
    if not match:
        return None
    count = 2 ** int(match[2])
    return (0, count - 1) if match[1] else (-count // 2, count // 2 - 1)
