"""A sweep as ranges of its main axis, with the sizes between the swept ones filled in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiling_app.engine.studies.pairs import PAIRS_AT_ONCE, evaluate_pairs
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Swept

Wholes = NDArray[np.int64]

MAX_FILLED = 2**20
NO_TILING = -1


class Run(NamedTuple):
    """Every size from `first` to `last` takes one tiling, which is known to fit it."""

    others: Sizes
    first: int
    last: int
    tiling: int  # its place in the sweep's tilings


class Runs(NamedTuple):
    runs: list[Run]  # in ascending order
    unanswered: int  # sizes from the first swept to the last that are in no run


def runs_of(swept: Swept) -> Runs:
    """A size between two swept ones takes the cheaper of their tilings that fits it.

    Each such size is checked, as a model need not be monotone. So the widest gaps may be left open.
    """
    points = [point for curve in swept.curves.values() for point in curve]
    numbers = {tiling: number for number, tiling in enumerate(swept.tilings)}
    shapes = np.array([point.shape for point in points], dtype=np.int64)
    own = np.array([numbers.get(point.tiling, NO_TILING) for point in points], dtype=np.int64)
    gaps = _gaps(swept, shapes)

    counts = 1 + _affordable(gaps)
    below = np.repeat(np.arange(len(points)), counts)
    offsets = np.arange(len(below)) - (counts.cumsum() - counts)[below]
    every, picks = shapes[below], own[below]
    every[:, swept.main] += offsets
    between = np.flatnonzero(offsets)
    for first in range(0, len(between), PAIRS_AT_ONCE):
        at = between[first : first + PAIRS_AT_ONCE]
        picks[at] = _cheapest(swept, own[np.stack([below[at], below[at] + 1])], every[at])

    is_answered = picks != NO_TILING
    unanswered = len(points) + int(gaps.sum()) - int(is_answered.sum())
    return Runs(_joined(swept, every[is_answered], picks[is_answered]), unanswered)


def _is_on_next_ones_curve(swept: Swept, shapes: Wholes) -> NDArray[np.bool_]:
    return np.append(~np.diff(shapes[:, swept.others], axis=0).any(axis=1), False)


def _gaps(swept: Swept, shapes: Wholes) -> Wholes:
    """How many sizes lie between each shape and the next of its curve."""
    steps = np.diff(shapes[:, swept.main], append=0)
    return np.where(_is_on_next_ones_curve(swept, shapes), steps - 1, 0)


def _affordable(gaps: Wholes) -> Wholes:
    narrowest_first = gaps.argsort(kind="stable")
    kept = gaps.copy()
    kept[narrowest_first[gaps[narrowest_first].cumsum() > MAX_FILLED]] = 0
    return kept


def _cheapest(swept: Swept, offers: Wholes, shapes: Wholes) -> Wholes:
    """`offers` has a column of tilings' numbers for each shape."""
    grid = evaluate_pairs(swept, np.array(swept.tilings)[offers], shapes)
    costs = np.where(grid.feasible & (offers != NO_TILING), grid.cost, np.inf)
    cheapest = np.take_along_axis(offers, costs.argmin(axis=0)[None], axis=0)[0]
    return np.where(costs.min(axis=0) < np.inf, cheapest, NO_TILING)


def _joined(swept: Swept, shapes: Wholes, picks: Wholes) -> list[Run]:
    goes_on = _is_on_next_ones_curve(swept, shapes) & (_gaps(swept, shapes) == 0)
    lasts = np.flatnonzero(~goes_on | (np.diff(picks, append=NO_TILING) != 0))
    firsts = np.append(0, lasts[:-1] + 1)
    sizes = shapes[:, swept.main]
    others = map(tuple, shapes[firsts][:, swept.others].tolist())
    return list(
        map(Run, others, sizes[firsts].tolist(), sizes[lasts].tolist(), picks[lasts].tolist())
    )
