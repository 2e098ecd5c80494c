"""The least that the other parts can add to a row, given the room that it leaves them.

A table has a row for each cell of a grid over the shared capacities, and just one if there are
none. That row has the least value, field by field, among the rows whose loads fall in the cell.
"""

import math

from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.state import NEXT, State

REORDERING_ERROR = 2.0**-46  # of adding up to 32 parts in another order
WEIGHING_TURNS = 16


@jit
def table_of(s: State, tables: int, part: int) -> int:
    return tables + part * s.cells * s.width


@jit
def beside(s: State, table: int, row: int) -> int:
    """The row of the table that bounds all that fits with this one, or -1."""
    cell = _cell(s, row, True)
    rest = table + cell * s.width
    return rest if cell >= 0 and s.rows[rest] < math.inf else -1


@jit
def following(s: State, row: int) -> int:
    """The next row of the same part, or -1."""
    return int(s.rows[row + s.tail + NEXT])


@jit
def find_floors(s: State) -> None:
    """For each part: of the parts before it, of those after it, and of both together."""
    last = s.parts - 1
    for part in range(s.parts):
        for tables in (s.floors, s.leaders, s.followers, s.rests):
            for field in range(s.cells * s.width):
                s.rows[table_of(s, tables, part) + field] = math.inf
        row = s.firsts[part] if last else -1
        while row >= 0:
            set_blend(s, row)
            _lower(s, table_of(s, s.floors, part) + _cell(s, row, False) * s.width, row, s.zero)
            row = following(s, row)
    _lower(s, s.leaders, s.zero, s.zero)
    _lower(s, table_of(s, s.followers, last), s.zero, s.zero)
    for part in range(last):
        _convolve(s, s.leaders, part + 1, s.leaders, s.floors, part)
        _convolve(s, s.followers, last - part - 1, s.followers, s.floors, last - part)
    for part in range(s.parts):
        _convolve(s, s.rests, part, s.leaders, s.followers, part)
        _accumulate(s, table_of(s, s.rests, part))
        _accumulate(s, table_of(s, s.followers, part))


@jit
def _cell(s: State, row: int, of_room: bool) -> int:
    """Of a row's loads, or of the room that they leave; -1 if they do not fit."""
    cell = 0
    for load in range(s.loads):
        use, capacity = s.rows[row + s.lanes + 1 + load], s.capacities[load]
        if use > capacity:
            return -1
        unit = int(capacity / (1 << s.cell_bits)) + 1
        cell |= int((capacity - use if of_room else use) / unit) << (load * s.cell_bits)
    return cell


@jit
def _lower(s: State, target: int, first: int, second: int) -> None:
    rows = s.rows
    for field in range(s.highs):
        rows[target + field] = min(rows[target + field], rows[first + field] + rows[second + field])


@jit
def _convolve(s: State, targets: int, target: int, lefts: int, rights: int, part: int) -> None:
    """Adds each cell of one of a part's tables to each cell of another."""
    sums, left, right = (
        table_of(s, targets, target),
        table_of(s, lefts, part),
        table_of(s, rights, part),
    )
    carries = 0  # the bits into which a load that is off the grid would carry
    for load in range(s.loads):
        carries |= 1 << ((load + 1) * s.cell_bits)
    for i in range(s.cells):
        if s.rows[left + i * s.width] < math.inf:
            s.work += 10 * s.cells
            for j in range(s.cells - i):
                if s.rows[right + j * s.width] < math.inf and not ((i + j) ^ i ^ j) & carries:
                    _lower(s, sums + (i + j) * s.width, left + i * s.width, right + j * s.width)


@jit
def _accumulate(s: State, table: int) -> None:
    """Makes each cell bound those with smaller loads too, in whichever order parts are added."""
    for cell in range(s.cells):
        row = table + cell * s.width
        if s.parts > 2:
            for field in range(row, row + s.lanes + 1):
                s.rows[field] *= 1 - math.copysign(REORDERING_ERROR, s.rows[field])
        for load in range(s.loads):
            shift = load * s.cell_bits
            if (cell >> shift) & ((1 << s.cell_bits) - 1):
                _lower(s, row, row - (1 << shift) * s.width, s.zero)


@jit
def set_blend(s: State, row: int) -> None:
    """A weighted mean of the lanes, plus a price on each load (a Lagrangian relaxation).

    Over all the parts of a tiling that fits, it is at most the cost plus the allowance. It sees
    what the floors of single lanes miss: that parts cannot all lean on the same pipe or buffer.
    """
    blend = 0.0
    for amount in range(s.amounts):
        blend += s.weights[amount] * s.rows[row + amount]
    s.rows[row + s.amounts] = blend if math.isfinite(blend) else -math.inf


@jit
def weigh(s: State) -> None:
    """Moves the weights towards those that give the highest bound, by subgradient steps."""
    weights, sums, kept = s.weights, s.spare, s.amounts
    highest, allowance = -math.inf, s.allowance
    for turn in range(1, WEIGHING_TURNS * (1 + s.loads) + 1):
        if not _sum_of_cheapest(s, sums):
            break
        price, cost = 0.0, -math.inf
        for lane in range(s.lanes):
            cost = max(cost, s.rows[sums + lane])
        for load in range(s.loads):
            price += weights[s.lanes + 1 + load] * s.capacities[load]
        if s.rows[sums + s.amounts] - price > highest:
            highest, allowance = s.rows[sums + s.amounts] - price, price
            for amount in range(s.amounts):
                weights[kept + amount] = weights[amount]

        step, scale, whole = 4 / turn, abs(cost) or 1.0, 0.0
        for lane in range(s.lanes):
            excess = max((s.rows[sums + lane] - cost) / scale, -1.0)
            weights[lane] = max(weights[lane] * math.exp(step * excess), 1e-6)
            whole += weights[lane]
        for lane in range(s.lanes):
            weights[lane] /= whole
        for load in range(s.loads):
            at, room = s.lanes + 1 + load, max(s.capacities[load], 1.0)
            excess = min(s.rows[sums + at] / room - 1, 0.5)
            weights[at] = max(weights[at], 1e-3 * scale / room) * math.exp(step * excess)
    if highest > -math.inf:
        s.allowance = allowance
        for amount in range(s.amounts):
            weights[amount] = weights[kept + amount]


@jit
def _sum_of_cheapest(s: State, sums: int) -> bool:
    """Adds up each part's row of least blend. False if one has no bound."""
    for field in range(s.highs):
        s.rows[sums + field] = 0.0
    for part in range(s.parts):
        row = cheapest = s.firsts[part]
        while row >= 0:
            set_blend(s, row)
            if s.rows[row + s.amounts] < s.rows[cheapest + s.amounts]:
                cheapest = row
            row = following(s, row)
            s.work += 20
        for field in range(s.highs):
            s.rows[sums + field] += s.rows[cheapest + field]
    return math.isfinite(s.rows[sums + s.amounts])
