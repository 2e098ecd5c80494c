"""Cuts a thread into chunks that recur, so that repeated layers and steps are matched once.

A cut is where a hash of the calls is a local minimum, so equal stretches are cut alike wherever
they start. Two chunks are of one kind if they, and the calls around them, are equal.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rules_app.advisor.engine.threads import Thread
from traces_app.engine.spans import Integers, Mask, positions

REACH = 64  # the most calls from a block's first to its last
LOOKAHEAD = 16
SPACING = 16  # a power of two: the calls on each side of a local minimum
MAX_STRETCH = 4096

Hashes = NDArray[np.uint64]


class Chunks(NamedTuple):
    starts: Integers
    ends: Integers
    kinds: Integers  # each one's is the index of the first that equals it

    def new_stretches(self) -> Iterator[tuple[int, int]]:
        """The calls of the first chunk of each kind, with neighbours joined."""
        start = end = 0
        is_first = self.kinds == np.arange(len(self.kinds))
        for first, last in np.column_stack((self.starts, self.ends))[is_first].tolist():
            if first - end > REACH or last - start > MAX_STRETCH:
                if end:
                    yield start, end
                start = first
            end = last
        if end:
            yield start, end


def find_chunks(thread: Thread, marks: Iterable[Mask]) -> Chunks:
    """Of the forward pass. Calls are equal only if they also agree in each of `marks`."""
    hashes = _mixed(thread.calls[thread.forward].astype(np.uint64))
    for mark in marks:
        hashes = _mixed(hashes + mark[thread.forward])
    if thread.flow:
        hashes = _mixed(hashes + _wiring(thread))
    starts = _cuts(hashes)
    ends = np.append(starts[1:], len(hashes))
    data, size = hashes.tobytes(), hashes.itemsize
    firsts: dict[tuple[int, int, int], int] = {}
    kinds = []
    for at, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        around = data[size * max(start - REACH, 0) : size * (end + LOOKAHEAD)]
        kinds.append(firsts.setdefault((hash(around), min(start, REACH), end - start), at))
    return Chunks(starts, ends, np.array(kinds, np.int64))


def _cuts(hashes: Hashes) -> Integers:
    context = hashes
    for shift in (1, 2):
        context = _mixed(context) + np.roll(context, shift)
    least, width = context, 1
    while width <= SPACING:
        least = np.minimum(least, np.roll(least, width))
        width *= 2
    is_cut = context == np.roll(least, -SPACING)
    is_cut[:1] = True
    return np.flatnonzero(is_cut)


def _wiring(thread: Thread) -> Hashes:
    """For each call: where its tensors last appeared, and how often its outputs are read."""
    inputs, input_counts = thread.values(thread.forward, of_outputs=False)
    outputs, output_counts = thread.values(thread.forward, of_outputs=True)
    counts = input_counts + output_counts
    ends = np.cumsum(counts)
    values, uses = np.zeros((2, counts.sum()), np.int64)
    values[positions(ends - counts, ends - output_counts)] = inputs
    made = positions(ends - output_counts, ends)
    values[made], uses[made] = outputs, thread.uses[outputs]
    rows = np.repeat(np.arange(len(counts)), counts)

    order = np.argsort(values, kind="stable")
    earlier, later = order[:-1], order[1:]
    is_near = (values[earlier] == values[later]) & (rows[later] - rows[earlier] <= REACH)
    distances = np.zeros(len(values), np.int64)
    distances[later[is_near]] = (later - earlier)[is_near]
    slots = np.arange(len(values)) - (ends - counts)[rows]
    each = _mixed(((distances << 40) + (uses << 20) + slots).astype(np.uint64))
    totals = np.append(np.uint64(0), np.cumsum(each))
    wiring: Hashes = totals[ends] - totals[ends - counts]
    return wiring


def _mixed(values: Hashes) -> Hashes:
    """Spreads each bit over all the others."""
    for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        values = (values + np.uint64(1)) * np.uint64(multiplier)
        values ^= values >> np.uint64(32)
    return values
