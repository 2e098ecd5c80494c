"""An attribute's default, written out."""

import json
import math
import struct

from ops_app.catalogue.engine.values import Attribute, Default

FLOAT32_DIGITS = 9  # enough to tell any two apart
FLOAT32_MAX = (2 - 2**-23) * 2**127


def default_text(attribute: Attribute) -> str:
    """Equal defaults give equal text, whether C++ or an ops-info file gave them."""
    return "" if attribute.default is None else _text(attribute.default)


def _text(value: Default) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, float):
        return repr(_shortest(value))
    return json.dumps(value, ensure_ascii=False)


def _shortest(value: float) -> float:
    """The fewest digits that give the same float32: 1e-06, not 9.999999974752427e-07."""
    if not math.isfinite(value) or abs(value) > FLOAT32_MAX:
        return value
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, FLOAT32_DIGITS + 1))
    same = (
        each
        for each in rounded
        if abs(each) <= FLOAT32_MAX and struct.pack("<f", each) == struct.pack("<f", value)
    )
    return next(same, value)
