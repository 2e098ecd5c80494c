"""Sets the kernel's memory up for one question, and runs it for as long as time allows."""

import math
import mmap
import time
from collections.abc import Mapping, Sequence
from ctypes import addressof, c_double, sizeof
from typing import NamedTuple

from dashboard.progress import Progress
from tiling_app.engine.evaluation import undefined_error
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import Model
from tiling_app.engine.solver.domains import domains_of
from tiling_app.engine.solver.intervals import high_name, low_name
from tiling_app.engine.solver.kernel.loading import compiled_search
from tiling_app.engine.solver.kernel.state import (
    FINISHED,
    PART,
    PAUSED,
    TAIL_FIELDS,
    TIE,
    UNDEFINED,
    WRONG_PLAN,
    State,
    doubles,
    integers,
)
from tiling_app.engine.solver.plans import Plan, known_plans
from tiling_app.engine.solver.separation import limit_name

SECONDS_FOR_A_FIRST_TILING = 2.0  # even past a shorter time limit
MAX_NUMBERS_HELD = 2**25  # 256 MiB of doubles
CROWDED = 2**23  # numbers held in boxes, past which the search goes depth first
SMALL_BOX = 128  # trying so many tilings takes about as long as ruling them out
WORK_BETWEEN_LOOKS = 2**26  # at the clock; about a hundredth of a second
WORK_FOR_A_ROUGH_PLAN = 2**23
MAX_PLANS = 32  # for one model
CELL_BITS = (0, 8, 5, 3, 2)  # by the number of shared capacities
CACHE_LINE = 64

Domains = Mapping[str, Sequence[int]]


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
    model: Model,
    shape: Mapping[str, int],
    limits: Mapping[str, int],
    count: int,
    clock: Clock,
    starts_rough: bool = False,
) -> Outcome:
    """The `count` best tilings, for a complete shape. A rough plan gets only a short try."""
    domains = domains_of(model, shape)
    if not all(domains.values()):
        return Outcome([], True, math.inf)
    values = {**fixed_values(model), **shape}
    values |= {limit_name(name): limits[name] for name in model.buffers}
    for name, sizes in domains.items():
        values[low_name(name)], values[high_name(name)] = sizes[0], sizes[-1]
    plan, s = _planned(model, values, starts_rough)
    s.capacities = doubles([values.get(each.name, each.value) for each in plan.capacities])
    _set_domains(s, domains)
    _lay_out_rows(s)
    _set_start(s, plan, domains, count)

    advance = compiled_search()
    s.budget = WORK_FOR_A_ROUGH_PLAN if starts_rough else WORK_BETWEEN_LOOKS
    status = advance(s)
    if starts_rough and status != FINISHED:
        del s  # frees its memory first
        return search(model, shape, limits, count, clock)
    while status == PAUSED and _has_time(s, clock):
        status = advance(s)
    if status == UNDEFINED:
        part = plan.parts[int(s.rows[s.picks + s.tail + PART])]
        tiling = _tiling(domains, s.rows[s.picks + s.lows : s.picks + s.highs])
        raise undefined_error(plan.subjects(part)[s.faulty_output - 1], tiling)
    places = (s.best[at * (2 + s.sizes) : (at + 1) * (2 + s.sizes)] for at in range(count))
    tilings = [_tiling(domains, counts) for cost, _, *counts in places if cost < math.inf]
    is_tight = bool(tilings) and s.bound >= s.best[0]
    return Outcome(tilings, status == FINISHED or is_tight, s.bound - abs(s.bound) * TIE)


def _planned(model: Model, values: Mapping[str, float], is_rough: bool) -> tuple[Plan, State]:
    """A known plan if the kernel finds that its facts hold, and else a new one."""
    plans = [] if is_rough else known_plans(model)
    for plan in plans.copy():
        if compiled_search()(s := _state(plan, values)) != WRONG_PLAN:
            return plan, s
    plan = Plan(model, values, is_rough)
    plans[:] = [plan, *plans[: MAX_PLANS - 1]]
    s = _state(plan, values)
    s.fact_count = 0  # they were found at this very shape
    compiled_search()(s)
    return plan, s


def _state(plan: Plan, values: Mapping[str, float]) -> State:
    memory = (c_double * (plan.tapes.register_count + CACHE_LINE))()
    skipped = -addressof(memory) % CACHE_LINE  # vector loads are faster from the start of one
    registers = (c_double * plan.tapes.register_count).from_buffer(memory, skipped)
    for register, leaf in plan.tapes.leaves:
        registers[register] = values[leaf.name] if leaf.name else leaf.value
    return State(**plan.fields, registers=registers)


def _set_domains(s: State, domains: Domains) -> None:
    steps, starts, listed = [], [], list[int]()
    for sizes in domains.values():
        steps.append(sizes.step if isinstance(sizes, range) else 0)
        starts.append(len(listed))
        listed += () if steps[-1] else sizes
    s.steps, s.list_starts, s.listed = doubles(steps), integers(starts), doubles(listed)


def _lay_out_rows(s: State) -> None:
    s.amounts = s.lanes + 1 + s.loads
    s.lows = s.amounts + 1
    s.highs = s.lows + s.sizes
    s.tail = s.highs + s.sizes
    s.width = s.tail + TAIL_FIELDS
    s.cell_bits = CELL_BITS[s.loads]
    s.cells = 1 << (s.cell_bits * s.loads)
    tables = dict.fromkeys(["floors", "leaders", "followers", "rests"], s.parts * s.cells)
    for name, count in {
        "zero": 1,
        "spare": 3,
        "picks": s.parts,
        "partials": s.parts + 1,
        **tables,
    }.items():
        setattr(s, name, s.pool)
        s.pool += count * s.width
    s.end, s.crowded, s.capacity = s.pool, CROWDED // s.width, s.pool + MAX_NUMBERS_HELD
    # Mapped memory costs nothing until it is touched.
    size = sizeof(c_double)
    memory = mmap.mmap(-1, (s.capacity + s.capacity // s.width) * size, mmap.MAP_PRIVATE)
    s.rows = (c_double * s.capacity).from_buffer(memory)
    s.scores = (c_double * (s.capacity // s.width)).from_buffer(memory, s.capacity * size)


def _set_start(s: State, plan: Plan, domains: Domains, count: int) -> None:
    """Each part begins as one box, with no bound on its costs."""
    for number, part in enumerate(plan.parts):
        counts = [len(sizes) * (name in part.names) for name, sizes in domains.items()]
        bounds = [-math.inf] * (s.lanes + 1) + [0] * s.loads + [-math.inf]
        for at, value in enumerate([*bounds, *map(bool, counts), *counts, number], s.end):
            s.rows[at] = value
        s.end += s.width
    s.wanted, s.bound = count, -math.inf
    s.small_box = SMALL_BOX if s.parts > 1 else 2 * SMALL_BOX  # a lone part stores no tilings
    s.best = doubles([math.inf, -math.inf, *[0] * s.sizes] * count)
    s.weights = doubles([1 / s.lanes] * s.lanes + [0] * (2 * s.amounts - s.lanes))
    s.pressures = doubles([0] * s.lanes)
    s.firsts, s.cursors = integers([0] * s.parts), integers([0] * s.parts)


def _has_time(s: State, clock: Clock) -> bool:
    if s.best[0] == math.inf:
        return clock.has_time("") or clock.elapsed < SECONDS_FOR_A_FIRST_TILING
    return clock.has_time(f"{s.bound:.6g} ≤ {s.best[0]:.6g}")


def _tiling(domains: Domains, counts: Sequence[float]) -> dict[str, int]:
    """Sizes of other parts, whose counts are 0, are left out."""
    pairs = zip(domains.items(), counts, strict=True)
    return {name: sizes[int(count) - 1] for (name, sizes), count in pairs if count}
