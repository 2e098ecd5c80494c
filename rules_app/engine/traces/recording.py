"""What a reader collects of one rank, and how that becomes a `Rank`."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase
from rules_app.engine.rules import SECTIONS
from rules_app.engine.spans import Integers, innermost, leftmost_disjoint
from rules_app.engine.traces.digest import (
    NO_SITE,
    OPERATOR_SECTION,
    CallSite,
    Frame,
    Rank,
    Step,
    Track,
)

MAX_THREADS = 10_000
MAX_DISTINCT = 500_000  # operator names, and call sites
OPERATOR_PREFIXES = tuple(SECTIONS.values())
STEP_PREFIX = "ProfilerStep#"
STEP_NAME = re.compile(STEP_PREFIX + r"(\d{1,18})")

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
ThreadKey = tuple[int | str | None, int | str | None]  # pid and tid
Columns = dict[str, Integers]


class PerThread(dict[ThreadKey, Value]):
    def __init__(self, create: Callable[[], Value]) -> None:
        self.create = create

    def __missing__(self, key: ThreadKey) -> Value:
        if len(self) >= MAX_THREADS:
            raise InputError(f"has more than {MAX_THREADS:,} threads")
        return self.setdefault(key, self.create())


class Numbering(dict[Key, int]):
    """Gives each key the next number when it is first looked up."""

    def __missing__(self, key: Key) -> int:
        if len(self) >= MAX_DISTINCT:
            raise InputError(f"has more than {MAX_DISTINCT:,} different names or call sites")
        self[key] = number = len(self)
        return number

    def numbers(self, keys: Iterable[Key]) -> Integers:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


class Table:
    """Integer columns that grow in place, so that a big trace is never in memory twice."""

    def __init__(self, **typecodes: str) -> None:
        self._columns = {name: array(typecode) for name, typecode in typecodes.items()}

    def extend(self, **values: Integers) -> None:
        for name, added in values.items():
            column = self._columns[name]
            column.frombytes(added.astype(column.typecode, copy=False).tobytes())

    def take(self) -> Columns:
        """Hands the columns over, sorted by start, longer first."""
        columns = {name: np.frombuffer(data, data.typecode) for name, data in self._columns.items()}
        self._columns.clear()
        order = _by_start(columns["starts"], columns.get("durations", columns["starts"]))
        for name in columns:
            columns[name] = columns[name][order]
        return columns


def _by_start(starts: Integers, durations: Integers) -> Integers:
    # Events come nearly in order, which a stable sort is quick at; only the ties need both keys.
    order = np.argsort(starts, kind="stable")
    in_order = starts[order]
    repeats = np.flatnonzero(in_order[1:] == in_order[:-1])
    places = np.union1d(repeats, repeats + 1)
    tied = order[places]
    order[places] = tied[np.lexsort((-durations[tied], starts[tied]))]
    return order


class Shared:
    """What the ranks of one trace have in common."""

    def __init__(self) -> None:
        self.names: Numbering[str] = Numbering()
        self.frames: Numbering[Frame | None] = Numbering({None: 0})
        self.sites: Numbering[CallSite | None] = Numbering({None: NO_SITE})
        self.notices: list[Phrase] = []


class Thread:
    def __init__(self) -> None:
        self.operators: dict[str, Table] = defaultdict(
            lambda: Table(starts="q", durations="q", names="i", sites="i")
        )
        self.frames = Table(starts="q", durations="q", frames="i")  # outside PyTorch
        self.own_frames = Table(starts="q", durations="q", frames="i")  # outside libraries too
        self.launches = Table(starts="q", durations="q")  # host time, and the kernel's duration


class Recording:
    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.rank_id = ""
        self.chip = ""
        self.threads = PerThread(Thread)
        self._steps: list[Step] = []

    def add_step(self, name: str, start: int, duration: int) -> None:
        if number := STEP_NAME.fullmatch(name):
            self._steps.append(Step(int(number[1]), start, duration))

    def finish(self, label: str) -> Rank:
        tracks = [
            track for key in list(self.threads) for track in self._tracks(key) if len(track.names)
        ]
        return Rank(label, tuple(tracks), tuple(sorted(self._steps, key=lambda step: step.start)))

    def _tracks(self, key: ThreadKey) -> list[Track]:
        thread = self.threads.pop(key)
        label = "/".join(map(str, key))
        sections = {name: _counted(name, table) for name, table in thread.operators.items()}
        launches, frames, own = (
            table.take() for table in (thread.launches, thread.frames, thread.own_frames)
        )
        tracks = []
        for section, operators in sections.items():
            starts, durations, sites = (
                operators[name] for name in ("starts", "durations", "sites")
            )
            if len(frames["starts"]) and not sites.all():
                sites = np.where(sites == NO_SITE, self._sites(starts, frames, own), sites)
            device = _device_time(starts, durations, launches)
            known = sites if sites.any() else None
            tracks.append(
                Track(label, section, operators["names"], starts, durations, device, known)
            )
        return tracks

    def _sites(self, times: Integers, *tables: Columns) -> Integers:
        """The call site at each time, from the Python functions that were running."""
        inner, own = (
            np.append(table["frames"], 0)[
                innermost(table["starts"], table["starts"] + table["durations"], times)
            ]
            for table in tables
        )
        frames = list(self.shared.frames)
        pairs, inverse = np.unique(inner * len(frames) + own, return_inverse=True)
        sites = [
            CallSite(frame, None if first == second else frames[second])
            if (frame := frames[first])
            else None
            for first, second in (divmod(pair, len(frames)) for pair in pairs.tolist())
        ]
        return self.shared.sites.numbers(sites)[inverse]


def _counted(section: str, table: Table) -> Columns:
    """Of aten operators, only the top-level ones count."""
    columns = table.take()
    if section == OPERATOR_SECTION:
        is_top_level = leftmost_disjoint(columns["starts"], columns["durations"])
        for name in columns:
            columns[name] = columns[name][is_top_level]
    return columns


def _device_time(starts: Integers, durations: Integers, launches: Columns) -> Integers | None:
    if not len(launches["starts"]):
        return None
    spent_before: Integers = np.append(0, np.cumsum(launches["durations"]))
    first = np.searchsorted(launches["starts"], starts)
    last = np.searchsorted(launches["starts"], starts + durations)
    return spent_before[last] - spent_before[first]
