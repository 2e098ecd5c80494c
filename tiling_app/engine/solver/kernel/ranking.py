"""The order of tilings, the best found so far, and what can still beat them.

`rest` is always a row that bounds what the other parts add.
"""

import math

import numpy as np

from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.state import IGNORED_BITS, TIE, State


@jit
def rounded(cost: float) -> float:
    bits = np.float64(cost + 0.0).view(np.int64) + (1 << (IGNORED_BITS - 1))
    return float(np.int64(bits & -(1 << IGNORED_BITS)).view(np.float64))


@jit
def copy(s: State, target: int, row: int) -> None:
    rows = s.rows
    for field in range(s.width):
        rows[target + field] = rows[row + field]


@jit
def add(s: State, target: int, first: int, second: int) -> None:
    rows = s.rows
    for field in range(s.highs):
        rows[target + field] = rows[first + field] + rows[second + field]


@jit
def cost_of(s: State, row: int, rest: int) -> float:
    cost = -math.inf
    for lane in range(s.lanes):
        cost = max(cost, s.rows[row + lane] + s.rows[rest + lane])
    return cost


@jit
def total_of(s: State, row: int, rest: int) -> float:
    """The sum over the pipes."""
    total: float = s.rows[row + s.lanes] + s.rows[rest + s.lanes]
    pipe = -math.inf
    for lane in range(s.lanes):
        if s.forks[lane]:
            pipe = max(pipe, s.rows[row + lane] + s.rows[rest + lane])
            if s.forks[lane + 1] != s.forks[lane]:
                total, pipe = total + pipe, -math.inf
    return total


@jit
def blended_cost(s: State, row: int, rest: int) -> float:
    """A second bound of the cost, less a margin for its rounding errors."""
    blend: float = s.rows[row + s.amounts] + s.rows[rest + s.amounts]
    return blend - s.allowance - (abs(blend) + abs(s.allowance)) * 2 * TIE


@jit
def priority(s: State, row: int, rest: int) -> float:
    """The lower, the likelier to lead to the best tiling."""
    return max(cost_of(s, row, rest), blended_cost(s, row, rest)) + total_of(s, row, rest) * 1e-3


@jit
def beats(s: State, row: int, rest: int, place: int) -> bool:
    """Orders by cost, then by the total over the pipes, then by each size in turn."""
    rival = place * (2 + s.sizes)
    ours, theirs = rounded(cost_of(s, row, rest)), s.best[rival]
    if ours == theirs:
        ours, theirs = rounded(total_of(s, row, rest)), s.best[rival + 1]
    size = 0
    while ours == theirs and size < s.sizes:
        ours = s.rows[row + s.lows + size] + s.rows[rest + s.lows + size]
        theirs = s.best[rival + 2 + size]
        size += 1
    return bool(ours < theirs)


@jit
def cost_to_beat(s: State) -> float:
    cost: float = s.best[(s.wanted - 1) * (2 + s.sizes)]
    return cost


@jit
def is_promising(s: State, row: int, rest: int) -> bool:
    """Whether it could still take a place among the best. A `rest` of -1 does not fit."""
    if rest < 0 or blended_cost(s, row, rest) > cost_to_beat(s):
        return False
    return beats(s, row, rest, s.wanted - 1)


@jit
def offer(s: State, tiling: int) -> None:
    """Gives a whole, feasible tiling its place among the best, if it has one."""
    best, rows, width = s.best, s.rows, 2 + s.sizes
    place = s.wanted
    while place and beats(s, tiling, s.zero, place - 1):
        place -= 1
    if place == s.wanted:
        return
    for other in range(s.wanted):
        differences = 0
        for size in range(s.sizes):
            differences += best[other * width + 2 + size] != rows[tiling + s.lows + size]
        if not differences:
            return
    for at in range(s.wanted * width - 1, (place + 1) * width - 1, -1):
        best[at] = best[at - width]
    cost = best[place * width] = rounded(cost_of(s, tiling, s.zero))
    best[place * width + 1] = rounded(total_of(s, tiling, s.zero))
    for size in range(s.sizes):
        best[place * width + 2 + size] = rows[tiling + s.lows + size]
    if place == 0 and cost > 0:
        for lane in range(s.lanes):
            s.pressures[lane] = (max(rows[tiling + lane], 0.0) / cost) ** 4.0
