"""Microseconds as JSON text to integer nanoseconds.

A float64 cannot hold 1704161511420306.491, and without the fraction operators no longer nest.
"""

from collections.abc import Sequence
from decimal import Decimal, DecimalException

import msgspec
import numpy as np

from rules_app.engine.spans import Integers

INVALID = -(2**63)
LARGEST_MICROSECONDS = 2**52  # the year 2112; a start plus a duration still fits an int64
FLOAT_KEEPS_NANOSECONDS_BELOW = 2**42

_decode_floats = msgspec.json.Decoder(list[float]).decode


def nanoseconds(texts: Sequence[bytes | msgspec.Raw]) -> Integers:
    """Each text is a JSON number, bare or quoted. Any other text gives INVALID."""
    joined = b",".join(texts).replace(b'"', b"")
    points = joined.count(b".")
    is_plain = points == len(texts) and not any(sign in joined for sign in (b"-", b"e", b"E"))
    # Read as two numbers, "1704161511420306" and "0.491", a long time stamp loses nothing.
    numbers = _floats(joined.replace(b".", b",0.") if is_plain else joined)
    limit = LARGEST_MICROSECONDS if is_plain or not points else FLOAT_KEEPS_NANOSECONDS_BELOW
    fraction, whole = (numbers[1::2], numbers[::2]) if is_plain else np.modf(numbers)
    is_aligned = len(whole) == len(fraction) == len(texts) and np.all(fraction < 1)
    if not is_aligned or np.any(np.abs(whole) >= limit):
        return np.array([_exactly(bytes(text)) for text in texts], np.int64)
    exact: Integers = whole.astype(np.int64) * 1000 + np.rint(fraction * 1000).astype(np.int64)
    return exact


def _floats(joined: bytes) -> np.ndarray:
    try:
        return np.array(_decode_floats(b"[%b]" % joined), np.float64)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return np.zeros(0)


def _exactly(text: bytes) -> int:
    try:
        microseconds = Decimal(text.strip(b'"').decode("latin-1"))
        return round(microseconds * 1000) if abs(microseconds) < LARGEST_MICROSECONDS else INVALID
    except DecimalException:
        return INVALID
