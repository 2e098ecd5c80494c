"""Bounds and splits boxes of tilings, thousands to a NumPy call."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from tiling_app.engine.expressions import ceil
from tiling_app.engine.program import Flags, Floats, Indices, Program
from tiling_app.engine.solver.expansion import LowerBounds
from tiling_app.engine.solver.idioms import Respelling
from tiling_app.engine.solver.intervals import Intervals, high_name, low_name
from tiling_app.engine.solver.parts import Part, unbroken
from tiling_app.engine.solver.ranking import Floor, Ranking

# What a cut is worth beside the share by which it raises the bound of the cost.
WORTH_OF_TOTAL = 0.1
WORTH_OF_WIDTH = 0.01
# The lanes that are busiest at the best tiling are likely to rule a box out in the end, even while
# another leads its bound. This power of their share of the cost weighs what a cut does for them.
SHARPNESS = 4


class Boxes(NamedTuple):
    columns: Floats  # lower bounds of costs and sizes; costs are -inf where one may be NaN
    highs: Floats  # upper bounds of the part's own sizes

    @property
    def width(self) -> int:
        return int(self.columns.shape[1])

    def pick(self, which: Indices | Flags) -> "Boxes":
        which = np.flatnonzero(which) if which.dtype == bool else which
        return Boxes(self.columns.take(which, axis=1), self.highs.take(which, axis=1))

    def plus(self, *others: "Boxes") -> "Boxes":
        return Boxes(*(np.hstack(arrays) for arrays in zip(self, *others, strict=True)))


class Splitter:
    """For one part at one shape."""

    def __init__(
        self,
        part: Part,
        ranges: Mapping[str, Sequence[int]],
        domains: Mapping[str, Floats],
        fixed: Mapping[str, float],
    ) -> None:
        self.part = part
        self.fixed = fixed
        aligns = {axis.name: axis.align for axis in part.model.searched}
        allowed = {name: domains.get(name, ranges[name]) for name in part.names}
        ends = {name: (float(sizes[0]), float(sizes[-1])) for name, sizes in allowed.items()}
        self.firsts, self.lasts = np.array(list(ends.values())).T[:, :, None]
        self.steps = np.array([[float(aligns[name])] for name in part.names])
        self.links = [tuple(map(part.names.index, link)) for link in part.links]
        self.with_gaps = {
            part.names.index(name): sizes
            for name, sizes in domains.items()
            if (np.diff(sizes) > aligns[name]).any()
        }

        intervals = Intervals(ends, fixed, part.ordered)
        respelled, lower_bound = Respelling(intervals), LowerBounds(intervals)
        costs = part.layout.with_subtotal([lower_bound(respelled(lane)) for lane in part.lanes])
        sides = [
            side
            for condition in part.conditions
            if not condition.link
            for side in (
                lower_bound(respelled(condition.left)),
                intervals[respelled(condition.right)].high,
            )
        ]
        loads = [ceil(lower_bound(respelled(load))) for load in part.loads]
        self.program = Program([*costs, *loads, *sides])

    def whole(self) -> Boxes:
        boxes, possible = self._bounded(self.firsts.copy(), self.lasts.copy())
        return boxes.pick(possible)

    def lows(self, boxes: Boxes) -> Floats:
        return boxes.columns[self.part.size_lines]

    def split(self, boxes: Boxes, ranking: Ranking, rest: Floor) -> Boxes:
        """Tries halving each box in every size. Halves that cannot win are shaved off it, all at
        once. A box that loses none is cut where that raises its bounds most.
        """
        lows, highs = self.lows(boxes), boxes.highs
        extent = (2, *lows.shape)  # half, size that is cut, box
        halves, alive = self._bounded(*self._halved(lows, highs))
        columns = np.maximum(halves.columns.reshape(-1, *extent), boxes.columns[:, None, None])
        flat = columns.reshape(len(columns), -1)
        alive = (alive & ranking.promising(flat, rest)).reshape(extent)
        half_highs = halves.highs.reshape(-1, *extent)

        before, after = ranking.keys(boxes.columns, rest), ranking.keys(flat, rest)
        lanes = slice(ranking.lanes)
        lane_gains = _gain(boxes.columns[lanes, None], columns[lanes].swapaxes(0, 1))
        worth = (
            _gain(before[0], after[0].reshape(extent))
            + _gain(before[1], after[1].reshape(extent)) * WORTH_OF_TOTAL
            + np.einsum("l,lsb->sb", ranking.pressures**SHARPNESS, lane_gains)
            + np.log(highs / lows) * WORTH_OF_WIDTH
        )
        worth[~alive.all(axis=0)] = np.inf
        worth[lows == highs] = -np.inf
        cut, box = worth.argmax(axis=0), np.arange(boxes.width)

        shaved_columns = np.where(alive, columns, np.inf).min(axis=1).max(axis=1)
        shaved_highs = np.where(alive, half_highs, 0).max(axis=1).min(axis=1)
        children = Boxes(
            np.maximum(columns[:, :, cut, box], shaved_columns[:, None]).reshape(len(columns), -1),
            np.minimum(half_highs[:, :, cut, box], shaved_highs[:, None]).reshape(len(lows), -1),
        )
        is_filled = (self.lows(children) <= children.highs).all(axis=0)
        return children.pick(alive[:, cut, box].ravel() & is_filled)

    def _halved(self, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
        """Cuts at the geometric mean, as costs follow ratios of sizes. A single value is kept."""
        middles = np.floor(np.sqrt(lows * highs) / self.steps) * self.steps
        middles = np.maximum(np.minimum(middles, highs - self.steps), lows)
        count = len(lows)
        all_lows, all_highs = (
            np.tile(ends[:, None, None], (1, 2, count, 1)) for ends in (lows, highs)
        )
        each = np.arange(count)
        all_highs[each, 0, each] = middles
        all_lows[each, 1, each] = np.minimum(middles + self.steps, highs)
        return all_lows.reshape(count, -1), all_highs.reshape(count, -1)

    def _bounded(self, lows: Floats, highs: Floats) -> tuple[Boxes, Flags]:
        """The boxes with their bounds, and which of them may hold a feasible tiling."""
        possible = self._narrow(lows, highs)
        values: dict[str, Floats | float] = dict(self.fixed)
        for name, low, high in zip(self.part.names, lows, highs, strict=True):
            values[low_name(name)], values[high_name(name)] = low, high
        results = self.program(values)
        costs = self.part.layout.subtotal + 1
        amounts = costs + len(self.part.loads)
        columns = self.part.columns(results[:amounts], lows)
        # A box in which anything may be NaN is searched to the end, so that the fault is reported.
        doubtful = reduce(np.logical_or, map(np.isnan, results), np.zeros_like(possible))
        columns[:costs, doubtful] = -math.inf
        return Boxes(columns, highs), possible & unbroken(results[amounts:], possible.shape)

    def _narrow(self, lows: Floats, highs: Floats) -> Flags:
        """In place, to listed values and by `multiple = quotient * divisor`.

        Says which boxes are not left empty.
        """
        possible = np.ones(lows.shape[1], dtype=bool)

        def shrink(size: int, low: Floats, high: Floats) -> None:
            low, high = np.maximum(low, lows[size]), np.minimum(high, highs[size])
            np.logical_and(possible, low <= high, out=possible)
            np.copyto(lows[size], low, where=possible)
            np.copyto(highs[size], high, where=possible)

        for divisor, multiple in [*self.links, *reversed(self.links)]:
            fewest = np.ceil(lows[multiple] / highs[divisor])
            most = np.maximum(np.floor(highs[multiple] / lows[divisor]), 1)
            for size, low, high in (
                (divisor, lows[multiple] / most, highs[multiple] / fewest),
                (multiple, lows[divisor] * fewest, highs[divisor] * most),
            ):
                step = self.steps[size]
                shrink(size, np.ceil(low / step) * step, np.floor(high / step) * step)
        for size, listed in self.with_gaps.items():
            first, last = listed.searchsorted(lows[size]), listed.searchsorted(highs[size], "right")
            shrink(size, listed[first], listed[last - 1])
        return possible


def _gain(before: Floats, halves: Floats) -> Floats:
    """By what share a bound rises, over both halves. From -inf to a number counts as doubling."""
    with np.errstate(all="ignore"):
        shares = np.fmin((halves - before) / np.abs(before), 1)
    gain: Floats = np.where(halves > before, shares, 0).sum(axis=0)
    return gain
