"""One measurement, and the tables that are made of them."""

import resource
import statistics
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from dashboard.cli.output import print_table

Clock = Callable[[], float]


class Timing(NamedTuple):
    group: str
    name: str
    ms: float
    first_ms: float  # with cold caches
    goal_ms: float | None = None
    queries: int | None = None

    @property
    def misses_goal(self) -> bool:
        return self.goal_ms is not None and self.ms > self.goal_ms


class NotTimed(NamedTuple):
    name: str
    reason: str


def cpu_clock() -> float:
    """Of this process and the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_and_first(work: Callable[[], object], repeats: int, clock: Clock) -> tuple[float, float]:
    """In milliseconds. The median leaves out the first time, unless that is the only one."""
    times = []
    for _ in range(repeats + 1):
        start = clock()
        work()
        times.append(1000 * (clock() - start))
    return statistics.median(times[1:] or times), times[0]


def report(title: str, results: Sequence[Timing | NotTimed], slowest: int | None) -> None:
    timings = [each for each in results if isinstance(each, Timing)]
    timings.sort(key=lambda each: (each.group, -each.ms))
    summary = []
    for group, members in groupby(timings, attrgetter("group")):
        ranked = list(members)
        headers = [group, "ms", "First, ms", "Goal, ms", "Queries"]
        print_table(headers, map(_row, ranked[:slowest]), f"{title}: slowest first")
        median = statistics.median(each.ms for each in ranked)
        misses = sum(each.misses_goal for each in ranked)
        coldest = max(ranked, key=attrgetter("first_ms"))
        times = (f"{ms:.0f}" for ms in (median, ranked[0].ms, coldest.first_ms))
        summary.append((group, len(ranked), misses, *times, coldest.name))
    headers = ["Group", "Timed", "Over the goal", "Median, ms", "Slowest, ms", "Slowest first, ms"]
    print_table([*headers, "Which"], summary, title)
    if left_out := [each for each in results if isinstance(each, NotTimed)]:
        print_table(["Not timed", "Why"], left_out)


def _row(timing: Timing) -> list[str]:
    figures = timing.ms, timing.first_ms, timing.goal_ms, timing.queries
    return [timing.name, *("" if figure is None else f"{figure:.0f}" for figure in figures)]
