"""The units that models and their users speak in: microseconds, and dtypes as sizes in bytes."""

import re
from collections.abc import Mapping

from dashboard.dtypes import dtype_label, find_dtype, parse_dtype
from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.chips import CLOCK
from tiling_app.engine.model import Model, ShapeAxis

DTYPE = "dtype"
# Any word but those of a range, as in "1..4 x2".
_DTYPE_NAME = re.compile(r"\b(?!(?:x|to|by|step)[\d ])[a-z][\w.:]*", re.IGNORECASE)


def microseconds(model: Model, cost: float | None, limits: Mapping[str, int]) -> float | None:
    """None unless the model states its unit and, if that is cycles, the chip's clock is known."""
    if cost is not None and model.unit == "cycles" and limits.get(CLOCK):
        return cost / limits[CLOCK]
    return cost if model.unit == "us" else None


def takes_dtype(axis: ShapeAxis) -> bool:
    """Whether it is the bytes of an element, for which a user may name a dtype."""
    return DTYPE in (axis.name, axis.alias)


def bytes_of(dtype: str | None) -> int | None:
    """Of one element. None for text that is no dtype, and for dtypes of less than a byte."""
    label = dtype_label(find_dtype(dtype or "") or "")
    bits = re.search(r"\d+", "8" if label == "bool" else label)
    return int(bits[0]) // 8 or None if bits else None


def with_dtypes_as_bytes(model: Model, name: str, text: str) -> str:
    """What a user typed for an axis, with "bf16, int8" as "2, 1" if the axis takes a dtype."""
    axes = filter(takes_dtype, model.shape)
    if text.isdigit() or not any(name.casefold() in (axis.name.casefold(), DTYPE) for axis in axes):
        return text
    return re.sub(_DTYPE_NAME, _as_bytes, text)


def _as_bytes(word: re.Match[str]) -> str:
    if size := bytes_of(parse_dtype(word[0])):
        return str(size)
    raise InputError(say("{dtype} has no size in whole bytes", dtype=word[0]))
