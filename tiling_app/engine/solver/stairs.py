"""The least that some parts can add to a tiling, given the room left in the buffers they share."""

from functools import cached_property

import numpy as np

from tiling_app.engine.program import Floats, Indices
from tiling_app.engine.solver.layout import pairs

MAX_CELLS = 1024
MAX_CELLS_TO_PAIR = 128


class Cells:
    """Sorts columns by their loads into a grid. Its cells shrink as the columns get fewer."""

    def __init__(self, loads: Floats, most: int) -> None:
        values = [np.unique(line) for line in loads]
        strides = np.ones(len(values), dtype=int)
        for done, at in enumerate(np.argsort([len(each) for each in values])):
            slices = max(1, int(most ** (1 / (len(values) - done))))
            strides[at] = -(-len(values[at]) // slices) or 1
            most //= len(values[at][:: strides[at]]) or 1
        # The least load in each slice of the grid.
        self.edges = [each[::stride] for each, stride in zip(values, strides, strict=True)]
        self.extent = tuple(len(edges) + 1 for edges in self.edges)  # slice 0 is below them all

    def __call__(self, loads: Floats) -> Indices:
        places = [
            edges.searchsorted(line, "right") for edges, line in zip(self.edges, loads, strict=True)
        ]
        cells: Indices = np.ravel_multi_index(places, self.extent)
        return cells

    def least(self, columns: Floats, loads: Floats) -> Floats:
        """In each line and cell. Infinite in an empty cell."""
        least = np.full((len(columns), np.prod(self.extent)), np.inf)
        cells = self(loads)
        for target, line in zip(least, columns, strict=True):
            np.minimum.at(target, cells, line)
        return least


class Stairs:
    """The last lines of a column are its loads, one for each capacity."""

    def __init__(self, columns: Floats, capacities: Floats) -> None:
        self.capacities = capacities
        self._loads = slice(-len(capacities), None)
        self.columns = columns.compress((columns[self._loads] <= capacities).all(axis=0), axis=1)

    def beside(self, columns: Floats) -> Floats:
        """For each column, the floor of what fits with it. Infinite if nothing does."""
        cells, steps = self._steps
        return steps.take(cells(self.capacities - columns[self._loads]), axis=1)

    def plus(self, other: "Stairs") -> "Stairs":
        return Stairs(pairs(self._outline, other._outline), self.capacities)

    @cached_property
    def _steps(self) -> tuple[Cells, Floats]:
        cells = Cells(self.columns[self._loads], MAX_CELLS)
        steps = cells.least(self.columns, self.columns[self._loads]).reshape(-1, *cells.extent)
        for axis in range(1, steps.ndim):
            steps = np.minimum.accumulate(steps, axis=axis)
        return cells, steps.reshape(len(steps), -1)

    @cached_property
    def _outline(self) -> Floats:
        """A few columns, such that each of the many is at least one of them in every line."""
        loads = self.columns[self._loads]
        least = Cells(loads, MAX_CELLS_TO_PAIR).least(self.columns, loads)
        return least.compress(np.isfinite(least[-1]), axis=1)
