"""Statistics of the wrong elements, gathered piece by piece, from which patterns are found."""

import math

import numpy as np

from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.formats import Shape
from ops_app.validation.engine.tensors import Tensor

SAMPLE_SIZE = 2**15


class Spread:
    """The first and last of some positions, and the greatest common stride between them."""

    def __init__(self) -> None:
        self.first = self.last = -1
        self.stride = 0

    def add(self, positions: Tensor) -> None:
        least, greatest = int(positions.min()), int(positions.max())
        anchor = least if self.first < 0 else self.first
        for some in (positions[:8], positions):  # a few usually bring the stride to 1
            if self.stride != 1:
                self.stride = math.gcd(self.stride, int(np.gcd.reduce(some - anchor)))
        self.first, self.last = min(anchor, least), max(self.last, greatest)

    @property
    def count(self) -> int:
        """How many positions the bounds and the stride allow."""
        return (self.last - self.first) // (self.stride or 1) + 1


class Evidence:
    def __init__(self, shape: Shape, end: int, pieces: int) -> None:
        self.shape = shape
        self.width = shape[-1] if shape else 1
        self.end = end  # of the elements that the operator defines
        self.examined = self.differing = self.wrong = 0
        self.nonzero = 0  # of the goldens examined
        self.one_step_inward = 0  # of those that differ: by one step, towards zero
        self.inward_neighbours = 0  # of those: the next element is one too
        self.zeros = self.nans = self.infinities = self.lost_non_finite = 0
        self.places, self.rows, self.columns = Spread(), Spread(), Spread()
        self._quota = max(1, SAMPLE_SIZE // pieces)
        self._samples: list[tuple[Tensor, Tensor, Tensor]] = []

    def add(self, piece: Pair, places: Tensor, pair: Pair, wrong: Tensor) -> None:
        self.examined += piece.golden.size
        self.differing += places.size
        if pair.kind == "float":
            inward = places[(pair.steps == 1) & (abs(pair.a) < abs(pair.g))]
            self.nonzero += _count(piece.g != 0)
            self.one_step_inward += inward.size
            self.inward_neighbours += _count(np.diff(inward) == 1)
        if not wrong.any():
            return
        if not wrong.all():
            places, pair = places[wrong], pair.select(wrong)
        self.wrong += places.size
        self.zeros += _count(pair.a == 0)
        self.nans += _count(np.isnan(pair.a))
        self.infinities += _count(np.isinf(pair.a))
        self.lost_non_finite += _count(np.isfinite(pair.a) & ~np.isfinite(pair.g))
        rows = places // self.width
        self.places.add(places)
        self.rows.add(rows)
        self.columns.add(places - rows * self.width)
        self._keep(places, pair)

    def sample(self) -> tuple[Tensor, Pair]:
        """Places and values of the wrong elements: all if few, else some from every piece."""
        places, actual, golden = map(np.concatenate, zip(*self._samples, strict=True))
        return places, Pair(actual, golden)

    def _keep(self, places: Tensor, pair: Pair) -> None:
        some = slice(max(self._quota, SAMPLE_SIZE - (self.wrong - places.size)))
        kept = places[some].copy(), pair.actual[some].copy(), pair.golden[some].copy()
        self._samples.append(kept)


def _count(mask: Tensor) -> int:
    return int(np.count_nonzero(mask))
