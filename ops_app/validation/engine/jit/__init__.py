"""Decides when Numba is worth loading, and offers the two loops that NumPy cannot vectorize.

Loading takes longer than NumPy needs for most commands. So a process keeps count of the time that
compiled loops would have saved it, and loads Numba once that is what loading costs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 2**20  # elements; a smaller tensor is never worth compiling for
LOADING_SECONDS = 1.0  # with the compiling that the first run after an install adds

_seconds_lost = 0.0


def announce(size: int, nanoseconds_saved: float) -> bool:
    """Whether to compile a kernel's coming work, given what that saves on each element."""
    global _seconds_lost
    if size < LARGE:
        return False
    _seconds_lost += size * nanoseconds_saved / 1e9
    return _is_on()


def _itself(code: Any) -> Any:
    return code


def look_up(
    table: NDArray[Any], codes: NDArray[Any], key: Callable[[Any], Any] = _itself
) -> NDArray[Any]:
    """`table[key(codes)]`. The table's length is a power of two, and keys wrap around it."""
    if not _is_on():
        return np.asarray(table.take(key(codes), mode="wrap"))
    from ops_app.validation.engine.jit import loops

    values = np.empty(codes.shape, table.dtype)
    loops.look_up(key)(table, codes.ravel(), values.reshape(-1))
    return values


def run_maxima(values: NDArray[Any], length: int) -> NDArray[Any]:
    """The greatest of each run of unsigned integers. `length` divides their number."""
    if not _is_on():
        return np.maximum.reduceat(values, np.arange(0, values.size, length))
    from ops_app.validation.engine.jit import loops

    maxima = np.empty(values.size // length, values.dtype)
    loops.row_maxima(values.reshape(-1, length), maxima)
    return maxima


def _is_on() -> bool:
    return _seconds_lost >= LOADING_SECONDS
