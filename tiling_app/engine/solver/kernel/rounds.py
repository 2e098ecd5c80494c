"""Branch and bound. Each round drops the rows that cannot win, and splits some of the boxes."""

import math

from tiling_app.engine.solver.kernel import boxes
from tiling_app.engine.solver.kernel.combining import combine, guess
from tiling_app.engine.solver.kernel.floors import beside, find_floors, following, table_of, weigh
from tiling_app.engine.solver.kernel.interpreter import run
from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.ranking import (
    blended_cost,
    copy,
    cost_of,
    is_promising,
    priority,
    rounded,
)
from tiling_app.engine.solver.kernel.state import (
    BATCH,
    BOX,
    CHOSEN_BOX,
    DROPPED,
    FINISHED,
    KIND,
    NEXT,
    OUT_OF_MEMORY,
    PART,
    PAUSED,
    PRIORITY,
    SAMPLE,
    SCALARS,
    SPREADS,
    TILING,
    UNDEFINED,
    URGENT_BOX,
    VOLUME,
    WRONG_PLAN,
    Doubles,
    State,
)

FEWEST_CANDIDATES = 16  # a round takes its share of at least so many boxes, to fill a batch
WORTH_WEIGHING = 2**16  # ways to choose a row from each part
ROWS_IN_HAND = 4 * BATCH  # more than a full queue can add


def advance(s: State) -> int:
    """The first call checks the plan. Each later one searches until the budget is spent."""
    if not s.work:
        return PAUSED if _start(s) else WRONG_PLAN
    s.work = 1
    while not s.is_combining:
        if not _has_room(s, 0):
            return OUT_OF_MEMORY
        held = s.end
        choices = _link(s)
        if not choices:
            return FINISHED
        if s.parts > 1 and choices > WORTH_WEIGHING:
            weigh(s)
        find_floors(s)
        if s.parts > 1:
            guess(s)
        _prune(s)
        _pack(s)
        if not s.box_count and s.end == held:
            s.is_combining, s.depth, s.cursors[0] = 1, 1, s.firsts[0]
            break
        if _link(s):
            for part in range(s.parts):
                _branch(s, part)
        if s.faulty_output:
            return UNDEFINED
        if s.work > s.budget:
            return PAUSED
    return FINISHED if combine(s) else PAUSED


@jit
def _start(s: State) -> bool:
    """Computes what depends on the shape alone. False if a fact that the tapes rely on fails."""
    run(s, SCALARS, 1)
    for at in range(0, 4 * s.fact_count, 4):
        value = s.registers[int(s.facts[at])]
        if (s.facts[at + 1] <= value <= s.facts[at + 2]) != s.facts[at + 3]:
            return False
    run(s, SPREADS, BATCH)
    return True


@jit
def _has_room(s: State, reserved: int) -> bool:
    return s.end + reserved + (ROWS_IN_HAND + s.small_box) * s.width <= s.capacity


@jit
def _link(s: State) -> float:
    """Chains each part's rows. Returns the number of ways to choose one from each."""
    for part in range(s.parts):
        s.firsts[part], s.cursors[part] = -1, 0
    row = s.end - s.width
    while row >= s.pool:
        if s.rows[row + s.tail + KIND] != DROPPED:
            part = int(s.rows[row + s.tail + PART])
            s.rows[row + s.tail + NEXT], s.firsts[part] = s.firsts[part], row
            s.cursors[part] += 1
        row -= s.width
    choices = 1.0
    for part in range(s.parts):
        choices *= s.cursors[part]
    return choices


@jit
def _prune(s: State) -> None:
    """Drops the rows that cannot win, and raises the lower bound."""
    rows = s.rows
    s.box_count = s.urgent_count = 0
    for part in range(s.parts):
        row, rests = s.firsts[part], table_of(s, s.rests, part)
        least, best_tiling = s.best[0], math.inf
        while row >= 0:
            rest = beside(s, rests, row)
            if is_promising(s, row, rest):
                least = min(least, max(rounded(cost_of(s, row, rest)), blended_cost(s, row, rest)))
                rows[row + s.tail + PRIORITY] = priority(s, row, rest)
                if rows[row + s.tail + KIND] >= TILING:
                    best_tiling = min(best_tiling, rows[row + s.tail + PRIORITY])
            else:
                rows[row + s.tail + KIND] = DROPPED
            row = following(s, row)
        s.bound = max(s.bound, least)

        row = s.firsts[part]
        while row >= 0:
            if rows[row + s.tail + KIND] < TILING:
                is_urgent = not s.loads and rows[row + s.tail + PRIORITY] < best_tiling
                rows[row + s.tail + KIND] = URGENT_BOX if is_urgent else BOX
                rows[row + s.tail + VOLUME] = boxes.volume_of(s, row)
                s.box_count += 1
                s.urgent_count += is_urgent
            row = following(s, row)


@jit
def _pack(s: State) -> None:
    row = end = s.pool
    while row < s.end:
        kind = s.rows[row + s.tail + KIND]
        if kind != DROPPED and (kind != SAMPLE or s.box_count):
            if end < row:
                copy(s, end, row)
            end += s.width
        s.work += 200
        row += s.width
    s.end = end


@jit
def _branch(s: State, part: int) -> None:
    """Takes the boxes with the best bounds, and the smallest, which soonest give tilings."""
    if s.box_count >= s.crowded:
        _choose(s, part, VOLUME, 1, 16)
    elif s.loads:
        # A large box seems to be cheap and to need little room, which flatters the other parts.
        _choose(s, part, VOLUME, -1, 4)
        _choose(s, part, PRIORITY, 1, 16)
    else:
        _choose(s, part, PRIORITY, 1, 2 if s.parts == 1 else 4)
        _choose(s, part, VOLUME, 1, 16)
    first_new, most_work = s.end, s.work + 8 * s.budget
    for are_small in (False, True):
        row = s.firsts[part]
        # Room is kept for two samples from each new box.
        while row >= 0 and s.work <= most_work and _has_room(s, 2 * (s.end - first_new)):
            is_small = s.rows[row + s.tail + VOLUME] <= s.small_box
            if s.rows[row + s.tail + KIND] == CHOSEN_BOX and is_small == are_small:
                if is_small:
                    boxes.queue_tilings(s, part, row)
                else:
                    boxes.queue_halves(s, part, row)
            row = following(s, row)
        if not are_small and s.queued:
            boxes.split_queued(s, part)
            row, end = first_new, s.end
            while row < end:
                boxes.queue_corners(s, part, row)
                row += s.width
    if s.queued:
        boxes.try_queued(s, part)


@jit
def _choose(s: State, part: int, field: int, sign: int, one_in: int) -> None:
    """Marks the boxes that have the least of a field, or with a sign of -1 the most.

    Urgent boxes hold their part's floor down. The others wait, as a higher floor may drop them.
    """
    kind = URGENT_BOX if s.urgent_count else BOX
    count, row = 0, s.firsts[part]
    while row >= 0:
        if s.rows[row + s.tail + KIND] == kind:
            s.scores[count] = sign * s.rows[row + s.tail + field]
            count += 1
        row = following(s, row)
    if not count:
        return
    wanted = min(count, max(count, FEWEST_CANDIDATES, (s.end - s.pool) // s.width // 8) // one_in)
    threshold = _select(s.scores, count, wanted - 1)
    ties, row = 0, s.firsts[part]
    for at in range(wanted):
        ties += s.scores[at] == threshold
    while row >= 0:
        if s.rows[row + s.tail + KIND] == kind:
            score = sign * s.rows[row + s.tail + field]
            ties -= score == threshold
            if score < threshold or (score == threshold and ties >= 0):
                s.rows[row + s.tail + KIND] = CHOSEN_BOX
        row = following(s, row)


@jit
def _select(values: Doubles, count: int, rank: int) -> float:
    """Quickselect: moves the value of that rank to its place, with none greater before it."""
    first, last = 0, count - 1
    while first < last:
        pivot, left, right = values[rank], first, last
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        first, last = left if right < rank else first, right if rank < left else last
    return float(values[rank])
