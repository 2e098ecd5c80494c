"""A sweep as ranges of its main axis, with the sizes between the swept ones filled in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiling_app.engine.studies.pairs import PAIRS_AT_ONCE, evaluate_pairs
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Swept

Integers = NDArray[np.int64]

MAX_FILLED = 2**20
NO_TILING = -1


class Run(NamedTuple):
    """Every size from `first` to `last` takes one tiling, which is known to fit it."""

    others: Sizes
    first: int
    last: int
    tiling: int  # its index in the sweep's tilings


class Runs(NamedTuple):
    runs: list[Run]  # in ascending order
    unanswered: int  # how many sizes of the main axis's range are in no run, over all curves


def runs_of(swept: Swept) -> Runs:
    """A size between two swept ones takes the cheaper of their tilings that fits it.

    Each such size is checked, as a model need not be monotone. Past MAX_FILLED of them, the widest
    gaps are left unanswered.
    """
    points = [point for curve in swept.curves.values() for point in curve]
    numbers = {tiling: number for number, tiling in enumerate(swept.tilings)}
    shapes = np.array([point.shape for point in points], dtype=np.int64)
    own = np.array([numbers.get(point.tiling, NO_TILING) for point in points], dtype=np.int64)
    gaps = _gaps(swept, shapes)

    counts = 1 + _within_budget(gaps)
    below = np.repeat(np.arange(len(points)), counts)
    offsets = np.arange(len(below)) - (counts.cumsum() - counts)[below]
    every, picks = shapes[below], own[below]
    every[:, swept.main] += offsets
    between = np.flatnonzero(offsets)
    for first in range(0, len(between), PAIRS_AT_ONCE):
        at = between[first : first + PAIRS_AT_ONCE]
        picks[at] = _cheapest(swept, own[np.stack([below[at], below[at] + 1])], every[at])

    is_answered = picks != NO_TILING
    smallest, largest = swept.main_range
    unanswered = len(swept.curves) * (largest - smallest + 1) - int(is_answered.sum())
    return Runs(_joined(swept, every[is_answered], picks[is_answered]), unanswered)


def _curve_continues(swept: Swept, shapes: Integers) -> NDArray[np.bool_]:
    """For each shape, whether the next one differs from it only on the main axis."""
    return np.append(~np.diff(shapes[:, swept.others], axis=0).any(axis=1), False)


def _gaps(swept: Swept, shapes: Integers) -> Integers:
    """How many sizes lie between each shape and the next of its curve."""
    steps = np.diff(shapes[:, swept.main], append=0)
    return np.where(_curve_continues(swept, shapes), steps - 1, 0)


def _within_budget(gaps: Integers) -> Integers:
    narrowest_first = gaps.argsort(kind="stable")
    kept = gaps.copy()
    kept[narrowest_first[gaps[narrowest_first].cumsum() > MAX_FILLED]] = 0
    return kept


def _cheapest(swept: Swept, offers: Integers, shapes: Integers) -> Integers:
    """For each shape, the cheapest feasible tiling in its column of `offers`, by index."""
    grid = evaluate_pairs(swept, np.array(swept.tilings)[offers], shapes)
    costs = np.where(grid.feasible & (offers != NO_TILING), grid.cost, np.inf)
    cheapest = np.take_along_axis(offers, costs.argmin(axis=0)[None], axis=0)[0]
    return np.where(costs.min(axis=0) < np.inf, cheapest, NO_TILING)


def _joined(swept: Swept, shapes: Integers, picks: Integers) -> list[Run]:
    goes_on = _curve_continues(swept, shapes) & (_gaps(swept, shapes) == 0)
    lasts = np.flatnonzero(~goes_on | (np.diff(picks, append=NO_TILING) != 0))
    firsts = np.append(0, lasts[:-1] + 1)
    sizes = shapes[:, swept.main]
    others = map(tuple, shapes[firsts][:, swept.others].tolist())
    return list(
        map(Run, others, sizes[firsts].tolist(), sizes[lasts].tolist(), picks[lasts].tolist())
    )
