"""The containers that a reader fills, each with its limit."""

from array import array
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from traces_app.engine.spans import Integers

MAX_THREADS = 10_000
MAX_DISTINCT = 500_000

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
ThreadKey = tuple[int | str, int | str]  # pid and tid
Columns = dict[str, Integers]


class PerThread(dict[ThreadKey, Value]):
    def __init__(self, create: Callable[[], Value]) -> None:
        self.create = create

    def __missing__(self, key: ThreadKey) -> Value:
        if len(self) >= MAX_THREADS:
            raise InputError(say("has more than {limit:,} threads", limit=MAX_THREADS))
        return self.setdefault(key, self.create())


class Numbering(dict[Key, int]):
    """Gives each key the next number when it is first looked up."""

    def __missing__(self, key: Key) -> int:
        if len(self) >= MAX_DISTINCT:
            raise InputError(
                say(
                    "has more than {limit:,} different names, calls, steps or call sites",
                    limit=MAX_DISTINCT,
                )
            )
        return self.setdefault(key, len(self))


class Table:
    """Integer columns that grow in place, so that a big trace is never in memory twice."""

    def __init__(self, **typecodes: str) -> None:
        self.names = tuple(typecodes)
        self._arrays = [array(typecode) for typecode in typecodes.values()]

    def extend(self, *columns: Integers) -> None:
        for stored, added in zip(self._arrays, columns, strict=True):
            stored.frombytes(added.astype(stored.typecode, copy=False).tobytes())

    @cached_property
    def columns(self) -> Columns:
        """As `take`, for a finished table that is read more than once."""
        return self.take()

    def take(self) -> Columns:
        """Empties the table, and returns its columns sorted by start, longer first."""
        columns: Columns = {
            name: np.frombuffer(stored, stored.typecode)
            for name, stored in zip(self.names, self._arrays, strict=True)
        }
        self._arrays.clear()
        # Events come nearly in order, which a stable sort is quick at.
        narrow = np.min_scalar_type(len(columns["starts"]))
        keep(columns, np.argsort(columns["starts"], kind="stable").astype(narrow))
        if "durations" in columns:
            _put_longer_first(columns)
        return columns


def keep(columns: Columns, rows: Integers) -> Columns:
    """Selects rows in place, a column at a time, so that only one is in memory twice."""
    for name in columns:
        columns[name] = columns[name][rows]
    return columns


def _put_longer_first(columns: Columns) -> None:
    starts = columns["starts"]
    is_tied = np.zeros(len(starts), np.bool_)
    is_tied[1:] = starts[1:] == starts[:-1]
    is_tied[:-1] |= is_tied[1:]
    tied = np.flatnonzero(is_tied)
    ordered = tied[np.lexsort((-columns["durations"][tied], starts[tied]))]
    for column in columns.values():
        column[tied] = column[ordered]
