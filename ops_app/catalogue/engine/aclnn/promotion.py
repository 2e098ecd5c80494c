"""CANN's kinds of dtype, and its rules for promoting and casting between them."""

import re

from dashboard.dtypes import DTYPES, dtypes_named

UNDEFINED = "DT_UNDEFINED"
COMPLEX = frozenset(name for name in DTYPES if name.startswith("DT_COMPLEX"))
FLOATING = frozenset({"DT_DOUBLE", "DT_BF16", "DT_HIFLOAT8"}) | {
    name for name in DTYPES if name.startswith("DT_FLOAT")
}
INTEGRAL = frozenset(f"DT_{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
REAL_NUMBERS = FLOATING | INTEGRAL
NUMBERS = REAL_NUMBERS | {"DT_COMPLEX64", "DT_COMPLEX128"}
BASIC = NUMBERS - {name for name in FLOATING if re.search(r"FLOAT[468]", name)}

# Of two of these, the later one is the result, but for the pairs below.
_ORDER = dtypes_named(
    "BOOL UINT8 INT8 INT16 INT32 INT64 FLOAT16 BF16 COMPLEX32 FLOAT COMPLEX64 DOUBLE COMPLEX128"
)
_WIDER_THAN_BOTH = {
    ("DT_UINT8", "DT_INT8"): "DT_INT16",
    ("DT_FLOAT16", "DT_BF16"): "DT_FLOAT",
    ("DT_BF16", "DT_COMPLEX32"): "DT_COMPLEX64",
    ("DT_COMPLEX32", "DT_FLOAT"): "DT_COMPLEX64",
    ("DT_COMPLEX32", "DT_DOUBLE"): "DT_COMPLEX128",
    ("DT_COMPLEX64", "DT_DOUBLE"): "DT_COMPLEX128",
}
_IRREGULAR_BYTES = {"DT_FLOAT": 4, "DT_DOUBLE": 8, "DT_BOOL": 1}
_BITS_OFFSET = 1000  # CANN's size of a dtype that fills no whole bytes is this plus its bits


def promote(a: str, b: str) -> str:
    if a == b:
        return a
    if a in _ORDER and b in _ORDER:
        lower, higher = sorted((a, b), key=_ORDER.index)
        return _WIDER_THAN_BOTH.get((lower, higher), higher)
    # The wide unsigned integers promote only to a complex dtype, and only as the first operand.
    if a in INTEGRAL and b in ("DT_COMPLEX64", "DT_COMPLEX128"):
        return "DT_COMPLEX128" if a == "DT_UINT64" else b
    return UNDEFINED


def can_cast(source: str, target: str) -> bool:
    return not (
        (source in COMPLEX and target not in COMPLEX)
        or (source in FLOATING and target in INTEGRAL)
        or (source != "DT_BOOL" and target == "DT_BOOL")
    )


def type_size(dtype: str) -> int | None:
    digits = re.search(r"\d+", dtype)
    if digits is None:
        return _IRREGULAR_BYTES.get(dtype)
    bits = int(digits[0])
    return bits // 8 if bits % 8 == 0 else _BITS_OFFSET + bits
