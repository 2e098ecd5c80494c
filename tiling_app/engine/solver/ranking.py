"""The order of tilings, the best found so far, and what can still beat them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiling_app.engine.program import Flags, Floats, Indices
from tiling_app.engine.solver.layout import Layout

# Costs are compared on 36 of their 52 bits, about 11 digits, so that rounding breaks no tie.
IGNORED_BITS = 16
TIE = 2.0 ** (IGNORED_BITS - 51)
REORDERING_ERROR = 2.0**-46  # of adding up to 32 parts in another order
WEIGHING_ROUNDS = 40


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
    blend: float = 0.0  # the least weighted mean of their lanes


class Ranking:
    """Orders columns by cost, then by the total over pipes, then by each size in turn."""

    def __init__(self, layout: Layout, count: int) -> None:
        self.lanes = layout.subtotal
        self.forks = layout.forks
        self.count = count
        self.best: list[tuple[float, ...]] = []  # rounded cost, rounded total, sizes
        self.nothing = Floor(np.zeros((layout.height, 1)))
        self.weights: Floats | None = None

    @property
    def tilings(self) -> list[list[int]]:
        return [[int(size) for size in sizes] for _, _, *sizes in self.best]

    def costs(self, columns: Floats, rest: Floor) -> Floats:
        return rounded((columns[: self.lanes] + rest.column[: self.lanes]).max(axis=0))

    def totals(self, columns: Floats, rest: Floor) -> Floats:
        forks = ((columns[fork] + rest.column[fork]).max(axis=0) for fork in self.forks)
        return rounded(sum(forks, columns[self.lanes] + rest.column[self.lanes]))

    def keys(self, columns: Floats, rest: Floor) -> list[Floats]:
        return [self.costs(columns, rest), self.totals(columns, rest), *columns[self.lanes + 1 :]]

    def offer(self, tilings: Floats) -> None:
        keys = self.keys(tilings, self.nothing)
        leading = smallest(keys, self.count)
        offered = zip(*(key[leading].tolist() for key in keys), strict=True)
        self.best = sorted({*self.best, *offered})[: self.count]

    def promising(self, columns: Floats, rest: Floor) -> Flags:
        """Which columns could, with the rest, still take or keep a place among the best."""
        if len(self.best) < self.count:
            return np.ones(columns.shape[1], dtype=bool)
        cost, total, *sizes = self.best[-1]
        costs = self.costs(columns, rest)
        promising: Flags = costs <= cost
        if self.weights is not None:
            promising &= ~(self.blend(columns) + rest.blend > cost + abs(cost) * 2 * TIE)
        tied = np.flatnonzero(promising & (costs == cost))
        for line, rival in enumerate([total, *sizes], self.lanes):
            if not len(tied):
                break
            if line == self.lanes:
                values = self.totals(columns[: line + 1].take(tied, axis=1), rest)
            else:
                values = columns[line, tied] + rest.column[line]
            promising[tied[values > rival]] = False
            tied = tied[values == rival]
        return promising

    def blend(self, columns: Floats) -> Floats:
        """A weighted mean of the lanes. It is at most their maximum, and adds up over parts."""
        assert self.weights is not None
        blend: Floats = np.einsum("p,pc->c", self.weights, columns[: self.lanes])
        return blend

    def floor(self, *tables: Floats) -> Floor:
        """Of one part, whose candidates are in these tables."""
        filled = [table for table in tables if table.size]
        column = np.min([table.min(axis=1, keepdims=True) for table in filled], axis=0)
        if self.weights is None:
            return Floor(column)
        return Floor(column, min(float(self.blend(table).min()) for table in filled))

    def together(self, floors: Sequence[Floor], reordered: bool) -> Floor:
        column = sum((floor.column for floor in floors), self.nothing.column.copy())
        if reordered:
            column[: self.lanes + 1] -= np.abs(column[: self.lanes + 1]) * REORDERING_ERROR
        return Floor(column, sum(floor.blend for floor in floors))

    def weigh(self, tables: Sequence[Floats]) -> None:
        """Picks the weights whose blend bounds the sum of these parts best (a Lagrangian dual).

        Where two pipes are in balance, each part can be cheap in either, so floors say little.
        """
        costs = [table[: self.lanes] for table in tables]
        if not all(np.isfinite(each).all() for each in costs):
            return
        weights = np.full(self.lanes, 1 / self.lanes)
        best = -np.inf
        for turn in range(1, WEIGHING_ROUNDS + 1):
            loads = np.sum([each[:, (weights @ each).argmin()] for each in costs], axis=0)
            if weights @ loads > best:
                best, self.weights = weights @ loads, weights
            excess = (loads - loads.max()) / (np.abs(loads).max() or 1)
            weights = weights * np.exp(4 * excess / np.sqrt(turn))
            weights = weights / weights.sum()
