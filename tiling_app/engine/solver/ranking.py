"""The order of tilings, the best found so far, and what can still beat them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiling_app.engine.program import Flags, Floats, Indices
from tiling_app.engine.solver.blend import Blend, best_blend
from tiling_app.engine.solver.layout import Layout
from tiling_app.engine.solver.stairs import Cells, Stairs

# Costs are compared on 36 of their 52 bits, about 11 digits, so that rounding breaks no tie.
IGNORED_BITS = 16
TIE = 2.0 ** (IGNORED_BITS - 51)
REORDERING_ERROR = 2.0**-46  # of adding up to 32 parts in another order
LOADS_TO_SAMPLE = 64


def rounded(costs: Floats) -> Floats:
    bits = (costs + 0.0).view(np.int64) + (1 << (IGNORED_BITS - 1))
    return (bits & -(1 << IGNORED_BITS)).view(np.float64)


def smallest(keys: Sequence[Floats], count: int) -> Indices:
    """Where the `count` least are, by the first key and then by the next. In no order."""
    chosen = []
    undecided = np.arange(len(keys[0]))
    for key in keys:
        if len(undecided) <= count:
            break
        values = key[undecided]
        cut = np.partition(values, count - 1)[count - 1]
        chosen.append(undecided[values < cut])
        count -= len(chosen[-1])
        undecided = undecided[values == cut]
    return np.concatenate([*chosen, undecided[:count]])


class Floor(NamedTuple):
    """The least that some parts can add to a tiling."""

    column: Floats
    blend: float = 0.0  # the least of their blend
    stairs: Stairs | None = None  # if the parts share a capacity

    def beside(self, columns: Floats) -> Floats:
        return self.stairs.beside(columns) if self.stairs else self.column

    def plus(self, other: "Floor") -> "Floor":
        stairs = self.stairs and other.stairs and self.stairs.plus(other.stairs)
        return Floor(self.column + other.column, self.blend + other.blend, stairs)

    def lowered(self, lines: slice) -> "Floor":
        """So that it holds in whichever order the parts are added up."""

        def lower(columns: Floats) -> Floats:
            columns = columns.copy()
            columns[lines] -= np.abs(columns[lines]) * REORDERING_ERROR
            return columns

        stairs = self.stairs and Stairs(lower(self.stairs.columns), self.stairs.capacities)
        return Floor(lower(self.column), self.blend, stairs)


class Ranking:
    """Orders columns by cost, then by the total over pipes, then by each size in turn."""

    def __init__(self, layout: Layout, count: int, capacities: Floats) -> None:
        self.loads = layout.loads
        self.capacities = capacities  # a line for each load
        self.lanes = layout.subtotal
        self.forks = layout.forks
        self.count = count
        self.best: list[tuple[float, ...]] = []  # rounded cost, rounded total, sizes
        self.blend: Blend | None = None
        self.pressures = np.zeros(self.lanes)  # how near each lane is to the cost, at the best
        zeros = np.zeros((layout.height, 1))
        self.nothing = Floor(zeros, stairs=self._stairs([zeros]))

    @property
    def tilings(self) -> list[list[int]]:
        return [[int(size) for size in sizes] for _, _, *sizes in self.best]

    def costs(self, columns: Floats, rest: Floor) -> Floats:
        return self._costs(columns, rest.beside(columns))

    def keys(self, columns: Floats, rest: Floor) -> list[Floats]:
        others = rest.beside(columns)
        sizes = columns[self.lanes + 1 : self.loads.start]
        return [self._costs(columns, others), self._totals(columns, others), *sizes]

    def _costs(self, columns: Floats, others: Floats) -> Floats:
        return rounded((columns[: self.lanes] + others[: self.lanes]).max(axis=0))

    def _totals(self, columns: Floats, others: Floats) -> Floats:
        forks = ((columns[fork] + others[fork]).max(axis=0) for fork in self.forks)
        return rounded(sum(forks, columns[self.lanes] + others[self.lanes]))

    def offer(self, tilings: Floats) -> None:
        keys = self.keys(tilings, self.nothing)
        leading = smallest(keys, self.count)
        offered = zip(*(key[leading].tolist() for key in keys), strict=True)
        fitting = (each for each in offered if each[0] < np.inf)
        before, self.best = self.best, sorted({*self.best, *fitting})[: self.count]
        if self.best[:1] != before[:1] and (cost := self.best[0][0]) > 0:
            lanes = tilings[: self.lanes, leading[keys[0][leading].argmin()]]
            self.pressures = np.clip(lanes, 0, cost) / cost

    def shortlist(self, columns: Floats, rest: Floor, count: int) -> Floats:
        """The columns that look best, by their costs, by their blend, and at each load."""
        keys = self.keys(columns, rest)
        chosen = smallest(keys, count)
        if self.blend:
            chosen = np.union1d(chosen, smallest([self.blend(columns)], count))
        if self.capacities.size:
            order = np.lexsort([keys[1], keys[0]])
            loads = columns[self.loads].take(order, axis=1)
            _, firsts = np.unique(Cells(loads, LOADS_TO_SAMPLE)(loads), return_index=True)
            chosen = np.union1d(chosen, order[firsts])
        return columns.take(chosen, axis=1)

    def promising(self, columns: Floats, rest: Floor) -> Flags:
        """Which columns could, with the rest, still take or keep a place among the best."""
        others = rest.beside(columns)
        costs = self._costs(columns, others)
        if len(self.best) < self.count:
            return ~np.isposinf(costs)
        cost, total, *sizes = self.best[-1]
        promising: Flags = costs <= cost
        if self.blend:
            margin = (abs(cost) + abs(self.blend.allowance)) * 2 * TIE
            promising &= ~(self.blend(columns) + rest.blend > cost + self.blend.allowance + margin)
        tied = np.flatnonzero(promising & (costs == cost))
        others = np.broadcast_to(others, columns.shape)
        for line, rival in enumerate([total, *sizes], self.lanes):
            if not len(tied):
                break
            if line == self.lanes:
                values = self._totals(columns[: line + 1, tied], others[: line + 1, tied])
            else:
                values = columns[line, tied] + others[line, tied]
            promising[tied[values > rival]] = False
            tied = tied[values == rival]
        return promising

    def floor(self, *tables: Floats) -> Floor:
        """Of one part, whose candidates are in these tables."""
        filled = [table for table in tables if table.size]
        column = np.min([table.min(axis=1, keepdims=True) for table in filled], axis=0)
        blends = [self.blend(table).min() for table in filled] if self.blend else [0]
        return Floor(column, float(min(blends)), self._stairs(filled))

    def _stairs(self, tables: Sequence[Floats]) -> Stairs | None:
        return Stairs(np.hstack(tables), self.capacities) if self.capacities.size else None

    def weigh(self, tables: Sequence[Floats]) -> None:
        self.blend = best_blend(tables, self.lanes, self.capacities[:, 0]) or self.blend
