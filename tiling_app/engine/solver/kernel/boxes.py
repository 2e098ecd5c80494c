"""Splits a part's boxes, and tries the tilings of those that are small."""

import math

import numpy as np

from tiling_app.engine.solver.kernel.floors import beside, set_blend, table_of
from tiling_app.engine.solver.kernel.interpreter import output_of, run
from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.ranking import (
    copy,
    cost_of,
    cost_to_beat,
    is_promising,
    offer,
    total_of,
)
from tiling_app.engine.solver.kernel.state import (
    BATCH,
    BOUNDS,
    BOX,
    BROKEN,
    DOUBT,
    DROPPED,
    EXACT,
    INPUTS,
    KIND,
    OWNER,
    PART,
    SAMPLE,
    TIE,
    TILING,
    State,
)

# What a cut is worth beside the share by which it raises the bound of the cost.
WORTH_OF_TOTAL = 0.1
WORTH_OF_WIDTH = 0.01


@jit
def volume_of(s: State, box: int) -> float:
    volume = 1.0
    for size in range(s.sizes):
        volume *= s.rows[box + s.highs + size] - s.rows[box + s.lows + size] + 1
    return volume


@jit
def queue_halves(s: State, part: int, box: int) -> None:
    """Both halves of the box in each size that has several values."""
    r, rows = s.registers, s.rows
    count = 0
    for size in range(s.sizes):
        count += 2 * (rows[box + s.lows + size] < rows[box + s.highs + size])
    if s.queued + count > BATCH:
        split_queued(s, part)
    first = half = s.queued
    s.queued += count
    r[OWNER + first] = box
    for size in range(s.sizes):
        low, high = rows[box + s.lows + size], rows[box + s.highs + size]
        lows, highs = INPUTS + size * BATCH, INPUTS + (s.sizes + size) * BATCH
        for i in range(first, first + count):
            r[lows + i], r[highs + i] = low, high
        if low < high:
            # Costs follow ratios of sizes. A list of values is spread that way already.
            middle = math.sqrt(low * high) if s.steps[size] else (low + high) / 2
            r[highs + half] = max(min(np.floor(middle), high - 1), low)
            r[lows + half + 1] = r[highs + half] + 1
            half += 2


@jit
def split_queued(s: State, part: int) -> None:
    run(s, BOUNDS + 2 * part, s.queued)
    half = 0
    while half < s.queued:
        half = _split(s, part, int(s.registers[OWNER + half]), half)
    s.queued = 0


@jit
def _split(s: State, part: int, box: int, half: int) -> int:
    """Shaves off every half that cannot win, and then cuts where that raises the bounds most.

    Returns where the next box's halves start.
    """
    rows, rests = s.rows, table_of(s, s.rests, part)
    shaved, lower, upper = s.spare, s.spare + s.width, s.spare + 2 * s.width
    copy(s, shaved, box)
    copy(s, lower, box)
    copy(s, upper, box)
    most, cut, cut_half = -1.0, -1, 0
    for size in range(s.sizes):
        low, high = rows[box + s.lows + size], rows[box + s.highs + size]
        if low == high:
            continue
        _read_half(s, part, half, size, box, lower)
        _read_half(s, part, half + 1, size, box, upper)
        has_lower = not s.registers[BROKEN + half] and is_promising(
            s, lower, beside(s, rests, lower)
        )
        has_upper = not s.registers[BROKEN + half + 1] and is_promising(
            s, upper, beside(s, rests, upper)
        )
        first, last = lower if has_lower else upper, upper if has_upper else lower
        for amount in range(s.amounts):
            least = min(rows[first + amount], rows[last + amount])
            rows[shaved + amount] = max(rows[shaved + amount], least)
        rows[shaved + s.lows + size] = rows[first + s.lows + size]
        rows[shaved + s.highs + size] = rows[last + s.highs + size]
        if has_lower and has_upper:
            worth = _worth(s, rests, box, lower) + _worth(s, rests, box, upper)
            worth += WORTH_OF_WIDTH * math.log(high / low)
            if worth > most:
                most, cut, cut_half = worth, size, half
        elif not (has_lower or has_upper):
            rows[shaved + s.tail + KIND] = DROPPED
        rows[upper + s.lows + size] = low
        half += 2

    rows[box + s.tail + KIND] = DROPPED
    if rows[shaved + s.tail + KIND] != DROPPED:
        rows[shaved + s.tail + KIND] = BOX
        is_cut = cut >= 0
        for side in range(1 + is_cut):
            copy(s, s.end, shaved)
            if is_cut:
                _read_half(s, part, cut_half + side, cut, shaved, s.end)
            s.end += s.width
    return half


@jit
def _read_half(s: State, part: int, half: int, size: int, box: int, target: int) -> None:
    """One in which anything may be NaN gains no bound, so that the fault is found."""
    r, rows = s.registers, s.rows
    is_defined = r[DOUBT + half] == 0
    for amount in range(s.amounts):
        bound = r[output_of(s, BOUNDS + 2 * part, amount) + half] if is_defined else -math.inf
        rows[target + amount] = max(rows[box + amount], bound)
    rows[target + s.lows + size] = r[INPUTS + size * BATCH + half]
    rows[target + s.highs + size] = r[INPUTS + (s.sizes + size) * BATCH + half]
    if s.parts > 1:
        set_blend(s, target)


@jit
def _worth(s: State, rests: int, box: int, half: int) -> float:
    """A lane that is busy at the best tiling is likely to rule a box out in the end."""
    before, after = beside(s, rests, box), beside(s, rests, half)
    worth = _gain(cost_of(s, box, before), cost_of(s, half, after))
    worth += _gain(total_of(s, box, before), total_of(s, half, after)) * WORTH_OF_TOTAL
    for lane in range(s.lanes):
        worth += _gain(s.rows[box + lane], s.rows[half + lane]) * s.pressures[lane]
    return worth


@jit
def _gain(before: float, after: float) -> float:
    """By what share a bound rises. From no bound to some counts as doubling."""
    share = (after - before) / abs(before)
    return (share if share < 1 else 1.0) if after > before else 0.0


@jit
def queue_tilings(s: State, part: int, box: int) -> None:
    """All that it holds."""
    r, volume, done = s.registers, int(volume_of(s, box)), 0
    while done < volume:
        if s.queued == BATCH:
            try_queued(s, part)
        first, count = s.queued, min(volume - done, BATCH - s.queued)
        stride = 1.0
        for size in range(s.sizes):
            low = s.rows[box + s.lows + size]
            span = s.rows[box + s.highs + size] - low + 1
            per_value, per_span, to = 1 / stride, 1 / (stride * span), INPUTS + size * BATCH + first
            for i in range(count):
                at = done + i + 0.5  # the half keeps rounding errors from crossing a whole number
                r[to + i] = low + np.floor(at * per_value) - np.floor(at * per_span) * span
            stride *= span
        for i in range(count):
            r[OWNER + first + i] = -1
        s.queued += count
        done += count
    s.rows[box + s.tail + KIND] = DROPPED


@jit
def queue_corners(s: State, part: int, box: int) -> None:
    """Its least and its greatest tiling, as samples."""
    for corner in (s.lows, s.highs):
        if s.queued == BATCH:
            try_queued(s, part)
        for size in range(s.sizes):
            s.registers[INPUTS + size * BATCH + s.queued] = s.rows[box + corner + size]
        s.registers[OWNER + s.queued] = box
        s.queued += 1


@jit
def try_queued(s: State, part: int) -> None:
    r, rests, tape, count = s.registers, table_of(s, s.rests, part), EXACT + 2 * part, s.queued
    s.queued = 0
    run(s, tape, count)
    # Most tilings plainly cost too much, and are dropped here a batch at a time.
    ceiling = cost_to_beat(s) + abs(cost_to_beat(s)) * TIE
    for lane in range(s.lanes):
        costs, floor = output_of(s, tape, lane), s.rows[rests + (s.cells - 1) * s.width + lane]
        for i in range(count):
            r[BROKEN + i] += r[costs + i] + floor + r[DOUBT + i] > ceiling
    for i in range(count):
        if not r[BROKEN + i] and not s.faulty_output:
            _try(s, part, i)


@jit
def _try(s: State, part: int, i: int) -> None:
    """Takes in a feasible tiling of the batch."""
    r, rows, tape, row = s.registers, s.rows, EXACT + 2 * part, s.end
    for amount in range(s.amounts):
        rows[row + amount] = r[output_of(s, tape, amount) + i]
    for size in range(s.sizes):
        rows[row + s.lows + size] = rows[row + s.highs + size] = r[INPUTS + size * BATCH + i]
    set_blend(s, row)
    owner = int(r[OWNER + i])
    rows[row + s.tail + PART] = part
    rows[row + s.tail + KIND] = TILING if owner < 0 else SAMPLE
    if r[DOUBT + i] != 0:
        s.faulty_output = 1
        while not math.isnan(r[output_of(s, tape, s.faulty_output - 1) + i]):
            s.faulty_output += 1
        copy(s, s.picks, row)
    elif s.parts == 1:
        offer(s, row)
    elif is_promising(s, row, beside(s, table_of(s, s.rests, part), row)):
        s.end += s.width
        if owner >= 0 and s.wanted == 1 and _meets_bounds(s, row, owner):
            rows[row + s.tail + KIND], rows[owner + s.tail + KIND] = TILING, DROPPED


@jit
def _meets_bounds(s: State, tiling: int, box: int) -> bool:
    """Then the box holds nothing better."""
    for field in range(s.highs):
        if field != s.amounts and s.rows[tiling + field] > s.rows[box + field]:
            return False
    return True
