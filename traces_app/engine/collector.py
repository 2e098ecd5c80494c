"""What a reader collects of one rank, and how that becomes a `Rank`."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dashboard.phrases import Phrase
from traces_app.engine.backward import BackwardPass
from traces_app.engine.call_log import merge_threads
from traces_app.engine.details import CallLog
from traces_app.engine.digest import NO_SITE, Rank, Step, Track
from traces_app.engine.kernels import Kernel
from traces_app.engine.nesting import CallTrees
from traces_app.engine.origins import CallSite, Frame, Setup
from traces_app.engine.sections import OPERATOR_SECTION, OPTIMIZER_SECTION
from traces_app.engine.spans import Integers, innermost, leftmost_disjoint
from traces_app.engine.tables import Columns, Numbering, PerThread, Table, ThreadKey, keep

NO_FRAME = 0
ALL_CALLS = "calls"  # the section of the tracks that a CallLog is made of
STEP_NAME = re.compile(r"ProfilerStep#(\d{1,18})")


class RankRead(NamedTuple):
    """One rank. A table of kernels by itself has no operators, and so no `rank` or `log`."""

    rank: Rank | None
    log: CallLog | None
    kernels: list[Kernel]
    setup: Setup


class Shared:
    """What the ranks of one trace have in common."""

    def __init__(self, with_details: bool = False, with_kernels: bool = False) -> None:
        self.with_details = with_details
        self.with_kernels = with_kernels
        self.trees = CallTrees()
        self.names: Numbering[str] = Numbering()
        self.steps: Numbering[int] = Numbering()
        self.frames: Numbering[Frame | None] = Numbering({None: NO_FRAME})
        self.sites: Numbering[CallSite | None] = Numbering({None: NO_SITE})
        self.notices: list[Phrase] = []

    def step_of(self, name: str) -> int | None:
        step = STEP_NAME.fullmatch(name)
        return self.steps[int(step[1])] if step else None


class Thread:
    def __init__(self) -> None:
        self.operators: dict[str, Table] = defaultdict(
            lambda: Table(starts="q", durations="q", names="i", sites="i")
        )
        # Operators of every namespace, at every depth. `names` are heads of `Shared.trees`.
        self.nested = Table(starts="q", durations="q", names="i", sites="i")
        # Python calls. `frames` are outside PyTorch; `own_frames` are outside every library.
        self.calls = Table(starts="q", durations="q", frames="i", own_frames="i")
        self.launches = Table(starts="q", durations="q")  # host time, and the kernel's duration


class Collector:
    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.rank_id = ""
        self.chip = ""
        self.kernels: list[Kernel] = []
        self.threads = PerThread(Thread)
        self.backward = BackwardPass()
        self.steps = Table(starts="q", durations="q", steps="i")

    def finish(self, label: str) -> tuple[Rank, CallLog | None]:
        by_section: dict[str, dict[ThreadKey, Track]] = defaultdict(dict)
        for key in list(self.threads):
            for track in self._tracks(key):
                by_section[track.section][key] = track
        for section in (OPERATOR_SECTION, ALL_CALLS):
            by_section[section] |= self.backward.place(by_section[section], self.shared.sites)
        log = None
        if self.shared.with_details:
            calls, optimizers = by_section.pop(ALL_CALLS), by_section[OPTIMIZER_SECTION]
            log = merge_threads(calls, optimizers, self.backward, list(self.shared.names))
        numbers = list(self.shared.steps)
        rows = zip(*(column.tolist() for column in self.steps.take().values()), strict=True)
        steps = tuple(Step(numbers[step], start, duration) for start, duration, step in rows)
        tracks = tuple(track for by_thread in by_section.values() for track in by_thread.values())
        return Rank(label, tracks, steps), log

    def _tracks(self, key: ThreadKey) -> list[Track]:
        thread = self.threads.pop(key)
        sections = {name: _kept_events(name, table) for name, table in thread.operators.items()}
        if len((nested := thread.nested.take())["starts"]):
            sections[ALL_CALLS] = self.shared.trees.outermost(nested)
        launches, calls = thread.launches.take(), thread.calls.take()
        tracks = []
        for section, operators in sections.items():
            starts, durations, names, sites = operators.values()
            if len(calls["starts"]) and not sites.all():
                sites = np.where(sites == NO_SITE, self._sites(starts, calls), sites)
            device = _device_time(starts, durations, launches)
            known = sites if sites.any() else None
            label = "/".join(map(str, key))
            tracks.append(Track(label, section, names, starts, durations, device, known))
        return [track for track in tracks if len(track.names)]

    def _sites(self, times: Integers, calls: Columns) -> Integers:
        """The call site at each time, from the Python functions that were running."""
        frames = list(self.shared.frames)
        pairs = _frames_at(times, calls, "frames") * len(frames)
        pairs += _frames_at(times, calls, "own_frames")
        distinct = np.unique_counts(pairs).values  # a plain unique would import numpy.ma
        sites = [
            CallSite(frame, None if own == inner else frames[own])
            if (frame := frames[inner])
            else None
            for inner, own in (divmod(pair, len(frames)) for pair in distinct.tolist())
        ]
        numbers = np.array([self.shared.sites[site] for site in sites], np.int32)
        return numbers[np.searchsorted(distinct, pairs)]


def _kept_events(section: str, table: Table) -> Columns:
    """Of aten operators, only the top-level ones count."""
    columns = table.take()
    if section != OPERATOR_SECTION:
        return columns
    return keep(columns, np.flatnonzero(leftmost_disjoint(columns["starts"], columns["durations"])))


def _frames_at(times: Integers, calls: Columns, column: str) -> Integers:
    rows = calls[column] != NO_FRAME
    starts = calls["starts"][rows]
    found = innermost(starts, starts + calls["durations"][rows], times)
    return np.append(calls[column][rows], NO_FRAME)[found]


def _device_time(starts: Integers, durations: Integers, launches: Columns) -> Integers | None:
    if not len(launches["starts"]):
        return None
    spent_before: Integers = np.append(0, np.cumsum(launches["durations"]))
    spent = spent_before[np.searchsorted(launches["starts"], starts + durations)]
    spent -= spent_before[np.searchsorted(launches["starts"], starts)]
    return spent
