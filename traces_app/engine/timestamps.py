"""Microseconds as JSON text to integer nanoseconds.

A float64 cannot hold 1704161511420306.491, and without the fraction operators no longer nest.
"""

import re
from collections.abc import Sequence
from decimal import Decimal, DecimalException

import msgspec
import numpy as np

from traces_app.engine.kernels import LARGEST_MICROSECONDS
from traces_app.engine.spans import Integers

INVALID = -(2**63)
FLOAT_KEEPS_NANOSECONDS_BELOW = 2**42

USUAL_FORM = re.compile(rb'("?)[0-3]?[0-9]{1,15}\.[0-9]{3}\1,')
ZEROED = bytes.maketrans(b"123456789", b"000000000")

_decode_floats = msgspec.json.Decoder(list[float]).decode


def nanoseconds(texts: Sequence[bytes | msgspec.Raw]) -> Integers:
    """Each text is a JSON number, bare or quoted. Any other text gives INVALID."""
    joined = b",".join(texts)
    for convert in (_from_equal_widths, _from_floats):
        if (times := convert(joined, len(texts))) is not None:
            return times
    return np.array([_exactly(bytes(text)) for text in texts], np.int64)


def from_microseconds(times: np.ndarray) -> Integers:
    is_valid = np.abs(times) < LARGEST_MICROSECONDS
    fraction, whole = np.modf(np.where(is_valid, times, 0))
    exact = whole.astype(np.int64) * 1000 + np.rint(fraction * 1000).astype(np.int64)
    return np.where(is_valid, exact, INVALID)


def _from_equal_widths(joined: bytes, count: int) -> Integers | None:
    """Profilers write three decimals and times of one length, so the digits form a matrix."""
    joined += b","
    first = USUAL_FORM.match(joined)
    if not first or joined.translate(ZEROED) != (shape := first[0].translate(ZEROED)) * count:
        return None
    is_digit = np.frombuffer(shape, np.uint8) == ord("0")
    weights = np.zeros(len(shape), np.uint64)
    weights[is_digit] = 10 ** np.arange(is_digit.sum(), dtype=np.uint64)[::-1]
    digits = np.frombuffer(joined, np.uint8).reshape(count, -1) & 0xF
    times = np.einsum("ij,j", digits, weights)
    return times.astype(np.int64) if times.max() < LARGEST_MICROSECONDS * 1000 else None


def _from_floats(joined: bytes, count: int) -> Integers | None:
    numbers = b"[%b]" % joined.replace(b'"', b"")
    try:
        times = np.array(_decode_floats(numbers), np.float64)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    if len(times) != count:
        return None
    if np.all(np.abs(times) < FLOAT_KEEPS_NANOSECONDS_BELOW):
        return from_microseconds(times)
    has_sign_or_exponent = joined.translate(None, b'0123456789.",')
    if has_sign_or_exponent or not 2 <= times.min() <= times.max() < LARGEST_MICROSECONDS:
        return None
    # A float does hold the whole part alone, and the fraction alone.
    parts = np.array(_decode_floats(numbers.replace(b".", b",0.")), np.float64)
    return np.add.reduceat(from_microseconds(parts), np.flatnonzero(parts > 1))


def _exactly(text: bytes) -> int:
    try:
        microseconds = Decimal(text.strip(b'"').decode("latin-1"))
        return round(microseconds * 1000) if abs(microseconds) < LARGEST_MICROSECONDS else INVALID
    except DecimalException:
        return INVALID
