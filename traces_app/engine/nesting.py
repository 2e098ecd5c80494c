"""Turns a thread's operator events into call trees, and stores each distinct tree once."""

import re

import numpy as np
from msgspec.structs import replace

from traces_app.engine.details import Call
from traces_app.engine.spans import Integers, parents_of
from traces_app.engine.tables import Columns, Numbering, keep

CALL_NAME = re.compile(r"(?!autograd::|profiler::)\w+::\w+|aclnn\w+", re.ASCII)
API_PREFIX = "aclnn"
MAX_NESTING = 64


class CallTrees:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._heads: list[Call] = []  # without children
        self._head_numbers: Numbering[str] = Numbering()
        self._tree_numbers: Numbering[tuple[int, ...]] = Numbering()

    def head(self, call: Call) -> int:
        """The number of a call whose children are not known yet."""
        number = self._head_numbers[repr(call)]  # as 1, 1.0 and True are equal in Python
        if number == len(self._heads):
            self._heads.append(call)
        return number

    def tree(self, head: int, children: tuple[int, ...]) -> int:
        """The call's index in `calls`."""
        number = self._tree_numbers[(head, *children)]
        if number == len(self.calls):
            self.calls.append(replace(self._heads[head], children=children))
        return number

    def outermost(self, events: Columns) -> Columns:
        """Keeps the outermost operators, and changes their "names" from heads to trees."""
        starts, heads = events["starts"], events["names"]
        parents = parents_of(starts, starts + events["durations"])
        levels = [np.flatnonzero(parents < 0)]
        while len(levels[-1]) and len(levels) < MAX_NESTING:
            is_in_level = np.zeros(len(starts) + 1, np.bool_)
            is_in_level[levels[-1]] = True
            levels.append(np.flatnonzero(is_in_level.take(parents)))
        trees = np.zeros(len(starts), np.int32)
        below: Integers = np.zeros(0, np.int64)
        for level in reversed(levels):
            edges = np.append(np.searchsorted(parents[below], level), len(below))
            trees[level] = self._trees(heads[level], trees[below], edges)
            below = level
        is_operator = np.array([not head.name.startswith(API_PREFIX) for head in self._heads])
        return keep(events | {"names": trees}, below[is_operator[heads[below]]])

    def _trees(self, heads: Integers, children: Integers, edges: Integers) -> Integers:
        """Call n has children[edges[n] : edges[n + 1]]. Hashes find the few distinct calls."""
        places = np.arange(len(children)) - np.repeat(edges[:-1], np.diff(edges))
        running = np.append(np.uint64(0), np.cumsum(_mix(children + (places + 1 << 32))))
        hashes = _mix(heads) + np.diff(running[edges])
        distinct, kinds = np.unique(hashes, return_inverse=True)
        samples = np.empty(len(distinct), np.int64)
        samples[kinds] = np.arange(len(kinds))  # any will do; the first would take a slower sort
        rows = np.column_stack((heads[samples], edges[samples], edges[samples + 1])).tolist()
        trees = [self.tree(head, tuple(children[first:end].tolist())) for head, first, end in rows]
        return np.array(trees, np.int32)[kinds]


def _mix(numbers: Integers) -> np.ndarray:
    """The finaliser of SplitMix64."""
    mixed = numbers.astype(np.uint64)
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB
    return mixed ^ mixed >> 31
