"""The tilings to choose a few from, and what each loses on each shape of a sweep."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product

import numpy as np

from tiling_app.engine.model import Model
from tiling_app.engine.program import Floats
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.studies.loss import loss
from tiling_app.engine.studies.pairs import PAIRS_AT_ONCE, evaluate_pairs
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Point, Swept

MAX_CANDIDATES = 4096


def candidates(model: Model, points: Sequence[Point]) -> list[Sizes]:
    """Every tiling, if there are few. Else the sweep's best, and those with one size swapped."""
    largest = map(max, zip(*(point.shape for point in points), strict=True))
    found = {
        tuple(axis.smallest for axis in model.searched): None
    }  # the smallest fits the most shapes
    winners = [tiling for tiling, _ in Counter(point.tiling for point in points).most_common()]
    for tiling in chain(winners, _others(model, tuple(largest), winners)):
        found[tiling] = None
        if len(found) == MAX_CANDIDATES:
            break
    return list(found)


def _others(model: Model, largest: Sizes, winners: list[Sizes]) -> Iterator[Sizes]:
    ranges = search_ranges(model, dict(zip(model.shape_names, largest, strict=True))).values()
    if math.prod(map(len, ranges)) <= MAX_CANDIDATES:
        yield from product(*ranges)
        return
    seen = [sorted(set(sizes)) for sizes in zip(*winners, strict=True)]
    for tiling in winners:
        for at, sizes in enumerate(seen):
            yield from ((*tiling[:at], size, *tiling[at + 1 :]) for size in sizes)


class Losses:
    """Computes what tilings lose on the sweep's solved shapes, against each one's best."""

    def __init__(self, swept: Swept) -> None:
        self.swept = swept
        self.shapes = np.array([point.shape for point in swept.solved], dtype=np.float64)
        self.best = np.array([point.cost for point in swept.solved], dtype=np.float64)

    def table(self, tilings: Floats, places: Sequence[int] | slice = slice(None)) -> Floats:
        """A row for each tiling, a column for each shape; infinite where it is not feasible."""
        shapes, best = self.shapes[places], self.best[places]
        step = max(1, PAIRS_AT_ONCE // len(shapes))
        rows = []
        for first in range(0, len(tilings), step):
            grid = evaluate_pairs(self.swept, tilings[first : first + step, None], shapes)
            rows.append(np.where(grid.feasible, np.maximum(loss(grid.cost, best), 0), np.inf))
        return np.concatenate(rows)
