"""Branch and bound over all the parts of a model, and then the choice of one tiling from each."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dashboard.progress import Progress
from tiling_app.engine import inputs
from tiling_app.engine.model import Model
from tiling_app.engine.program import Floats
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solver.layout import pairs
from tiling_app.engine.solver.parts import limit_name
from tiling_app.engine.solver.pools import SHORTLIST, Pool
from tiling_app.engine.solver.ranking import TIE, Floor, Ranking, rounded
from tiling_app.engine.solver.separation import parts_of

PAIRS_AT_ONCE = 2**14
WORTH_WEIGHING = 2**10  # boxes
SECONDS_FOR_A_FIRST_TILING = 2.0  # even past a shorter time limit
MAX_NUMBERS_HELD = 2**25  # 256 MiB of doubles


class Clock:
    def __init__(self, time_limit: float, progress: Progress) -> None:
        self.time_limit = time_limit
        self.progress = progress
        self.start = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.start

    def has_time(self, note: str) -> bool:
        self.progress(min(self.elapsed, self.time_limit), self.time_limit, note)
        return self.elapsed < self.time_limit


class Outcome(NamedTuple):
    tilings: list[dict[str, int]]  # the best first
    is_proven: bool  # that the first has the lowest cost, or that there is none
    lower_bound: float


def search(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int], count: int, clock: Clock
) -> Outcome:
    """The `count` best tilings, for a complete shape."""
    fixed = known_values(model, shape, limits)
    ranges = search_ranges(model, shape)
    parts = parts_of(model)
    layout = parts[0].layout
    capacities = [fixed.get(each.name, each.value) for each in layout.capacities]
    ranking = Ranking(layout, count, np.array(capacities, dtype=float)[:, None])
    state = _Search([Pool(part, ranges, fixed) for part in parts], ranking, clock)
    is_finished = state.narrow() and state.choose()
    tilings = [dict(zip(model.searched_names, sizes, strict=True)) for sizes in ranking.tilings]
    is_tight = bool(tilings) and state.bound >= ranking.best[0][0]
    return Outcome(tilings, is_finished or is_tight, state.bound - abs(state.bound) * TIE)


def known_values(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int]
) -> dict[str, float]:
    capacities = {limit_name(name): limits[name] for name in model.buffers}
    return {**inputs.fixed_values(model), **shape, **capacities}


class _Search:
    def __init__(self, pools: list[Pool], ranking: Ranking, clock: Clock) -> None:
        self.pools = pools
        self.ranking = ranking
        self.clock = clock
        self.bound = -math.inf

    def narrow(self) -> bool:
        """Until no box is left. False if time or memory ends first."""
        while all(pool.width for pool in self.pools):
            self._prune()
            if not any(pool.boxes.width for pool in self.pools):
                break
            held = sum(pool.width * pool.part.layout.height for pool in self.pools)
            if not self._has_time() or held > MAX_NUMBERS_HELD:
                return False
            for pool, rest in zip(self.pools, self._rests(), strict=False):
                if pool.boxes.width:
                    pool.advance(self.ranking, rest)
        return True

    def choose(self) -> bool:
        """Tries every promising choice of one tiling from each part. False if time ends first."""
        if self._choices() > PAIRS_AT_ONCE:
            self._prune()
        if self._choices() > PAIRS_AT_ONCE and len(self.pools) > 1:
            self.ranking.weigh([pool.tilings for pool in self.pools])
            self._prune()
        before = math.inf  # fewer candidates give finer stairs, which may drop yet more
        while self.ranking.capacities.size and PAIRS_AT_ONCE < self._choices() < before / 2:
            if not self._has_time():
                return False
            before = self._choices()
            self.ranking.weigh([pool.tilings for pool in self.pools])
            self._prune()
        if not self._choices():
            return True
        tables = sorted((pool.tilings for pool in self.pools), key=lambda table: table.size)
        return self._extend(self.ranking.nothing.column, tables, self._followers(tables))

    def _prune(self) -> None:
        if not self._choices():
            return
        if len(self.pools) > 1 and sum(pool.boxes.width for pool in self.pools) > WORTH_WEIGHING:
            self.ranking.weigh([np.hstack(pool.tables) for pool in self.pools])
        with_rests = list(zip(self.pools, self._rests(), strict=True))
        self._guess([pool.shortlist(self.ranking, rest) for pool, rest in with_rests])
        for pool, rest in with_rests:
            pool.prune(self.ranking, rest)
            costs = (self.ranking.costs(table, rest).min(initial=math.inf) for table in pool.tables)
            self.bound = max(self.bound, float(min(costs)))
        if self.ranking.blend and self._choices():
            blend = sum(self.ranking.floor(*pool.tables).blend for pool in self.pools)
            blend -= self.ranking.blend.allowance + abs(self.ranking.blend.allowance) * TIE
            self.bound = max(self.bound, float(rounded(np.array([blend]))[0]))

    def _guess(self, shortlists: list[Floats]) -> None:
        """A beam search, for good tilings to prune by."""
        if all(shortlist.size for shortlist in shortlists):
            beam = self.ranking.nothing.column
            for shortlist, rest in zip(shortlists, self._followers(shortlists), strict=True):
                kept = SHORTLIST + self.ranking.count
                beam = pairs(beam, shortlist)
                if shortlist is not shortlists[-1] and beam.shape[1] > 2 * kept:
                    beam = self.ranking.shortlist(beam, rest, kept)
            self.ranking.offer(beam)

    def _extend(self, partial: Floats, tables: Sequence[Floats], rests: Sequence[Floor]) -> bool:
        if not tables:
            self.ranking.offer(partial)
            return True
        step = max(1, PAIRS_AT_ONCE // tables[0].shape[1])
        for start in range(0, partial.shape[1], step):
            if start and not self._has_time():
                return False
            longer = pairs(partial[:, start : start + step], tables[0])
            longer = longer.compress(self.ranking.promising(longer, rests[0]), axis=1)
            if longer.size and not self._extend(longer, tables[1:], rests[1:]):
                return False
        return True

    def _rests(self) -> list[Floor]:
        """For each pool, the floor of all the others. Empty if any pool is."""
        if not self._choices():
            return []
        if len(self.pools) == 1:
            return [self.ranking.nothing]
        floors = [self.ranking.floor(*pool.tables) for pool in self.pools]
        before = list(accumulate(floors[:-1], Floor.plus))
        after = list(accumulate(floors[:0:-1], Floor.plus))[::-1]
        return self._in_any_order([after[0], *map(Floor.plus, before, after[1:]), before[-1]])

    def _followers(self, tables: Sequence[Floats]) -> list[Floor]:
        """For each table, the floor of those after it."""
        after = list(accumulate(map(self.ranking.floor, tables[:0:-1]), Floor.plus))[::-1]
        return [*self._in_any_order(after), self.ranking.nothing]

    def _in_any_order(self, floors: list[Floor]) -> list[Floor]:
        costs = slice(self.ranking.lanes + 1)
        return [floor.lowered(costs) for floor in floors] if len(self.pools) > 2 else floors

    def _choices(self) -> int:
        return math.prod(pool.width for pool in self.pools)

    def _has_time(self) -> bool:
        if not self.ranking.best:
            return self.clock.has_time("") or self.clock.elapsed < SECONDS_FOR_A_FIRST_TILING
        return self.clock.has_time(f"{self.bound:.6g} ≤ {self.ranking.best[0][0]:.6g}")
