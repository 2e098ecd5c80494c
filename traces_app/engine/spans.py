"""Half-open intervals held as arrays: of time in a trace, or of positions in a list of names."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger]
Mask = NDArray[np.bool_]

BLOCK = 1 << 16
MAX_DEPTH = 2_000  # twice Python's own recursion limit


def leftmost_disjoint(starts: Integers, lengths: Integers) -> Mask:
    """Of spans sorted by start, drops each that starts before the last kept one ends."""
    kept = np.empty(len(starts), np.bool_)
    busy_until = int(np.iinfo(np.int64).min)
    for first in range(0, len(starts), BLOCK):
        block = slice(first, first + BLOCK)
        ends = starts[block] + lengths[block]
        reach = np.maximum.accumulate(np.concatenate(([busy_until], ends)))
        free = starts[block] >= reach[:-1]
        if np.any(~free & (ends > reach[:-1])):
            # A dropped span ends after the kept one, so `reach` is too late: scan one by one.
            for index, (start, end) in enumerate(np.column_stack((starts[block], ends)).tolist()):
                free[index] = is_free = start >= busy_until
                if is_free:
                    busy_until = end
        else:
            busy_until = int(reach[-1])
        kept[block] = free
    return kept


def innermost(starts: Integers, ends: Integers, points: Integers) -> Integers:
    """For each point, the index of the innermost span around it, or -1.

    The spans nest, and are sorted by start, longer first.
    """
    ends = np.append(ends, np.iinfo(np.int64).max)  # at index -1: a root around everything
    parents = np.arange(-1, len(starts), dtype=np.int32)
    _climb(parents[:-1], parents, ends, ends[:-1])
    found = np.searchsorted(starts, points, side="right") - 1
    _climb(found, parents, ends, points + 1)
    return found


def parents_of(starts: Integers, ends: Integers) -> Integers:
    """For each span, the latest earlier one that it starts in, or -1. They are sorted by start."""
    parents = np.arange(-1, len(starts), dtype=np.int32)
    _climb(parents[:-1], parents, np.append(ends, np.iinfo(np.int64).max), starts + 1)
    return parents[:-1]


def _climb(nodes: Integers, parents: Integers, ends: Integers, needed: Integers) -> None:
    """Replaces each node, in place, by its nearest ancestor that ends at `needed` or later."""
    short = np.flatnonzero(ends.take(nodes) < needed)
    for _ in range(MAX_DEPTH):
        if not len(short):
            return
        nodes[short] = above = parents.take(nodes[short])
        short = short.compress(ends.take(above) < needed[short])
    nodes[short] = -1


def union(starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """Sorted spans that cover what the given ones do. Those that overlap become one."""
    if not len(starts):
        return starts, ends
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    is_gap = starts[1:] >= reach[:-1]
    return starts[np.append(True, is_gap)], reach[np.append(is_gap, True)]


def positions(starts: Integers, ends: Integers) -> Integers:
    """Every integer in every span, in order."""
    lengths = ends - starts
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def sums(values: Integers, starts: Integers, ends: Integers) -> Integers:
    """The sum of `values` over each span. The spans are sorted, disjoint and not empty."""
    if not len(starts):
        return np.zeros(0, np.int64)
    edges = np.column_stack((starts, ends)).ravel()[:-1]
    totals: Integers = np.add.reduceat(values[: ends[-1]], edges)[::2]
    return totals


def look_up(keys: Integers, values: Integers, wanted: Integers, default: int) -> Integers:
    """A dictionary in two arrays. `keys` is sorted."""
    if not len(keys):
        return np.full(len(wanted), default)
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, values[rows], default)
