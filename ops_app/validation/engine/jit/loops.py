"""Compiled forms of `take` and `maximum.reduceat`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray


def edited_at(function: Callable[..., Any]) -> float:
    """Numba keys its cache by what a loop closes over, and would miss an edit in another file."""
    return Path(function.__code__.co_filename).stat().st_mtime


@cache
def look_up(key: Callable[[Any], Any]) -> Callable[..., object]:
    register_jitable(key)
    edited = edited_at(key)

    @numba.njit(cache=True, nogil=True)
    def loop(table: NDArray[Any], codes: NDArray[Any], values: NDArray[Any]) -> float:
        last = np.uint64(table.size - 1)
        for at in range(codes.size):
            values[at] = table[np.uint64(key(codes[at])) & last]
        return edited

    return loop


@numba.njit(cache=True, nogil=True)
def row_maxima(rows: NDArray[Any], maxima: NDArray[Any]) -> None:
    for row in range(rows.shape[0]):
        greatest = rows[row, 0]
        for column in range(rows.shape[1]):
            greatest = max(greatest, rows[row, column])
        maxima[row] = greatest
