"""Decides when Numba is worth loading, and offers the two loops that NumPy cannot vectorize.

Loading takes longer than NumPy needs for one large tensor, so a command with one job does without.
A process that meets a second large tensor is a worker or a long suite, and will meet more.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 2**24  # elements

_large_jobs = 0


def announce(size: int) -> bool:
    """Called by a kernel before its work. Says whether that work should be compiled."""
    global _large_jobs
    if size < LARGE:
        return False
    _large_jobs += 1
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
    return _large_jobs > 1
