"""The default with only a golden: errors are measured against the values around each element."""

import math

import numpy as np

from dashboard.phrases import say
from ops_app.validation.engine.cases import Tolerance
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.compare.standards import Standard, Verdict, beyond_allowed
from ops_app.validation.engine.formats import NumberFormat
from ops_app.validation.engine.tensors import (
    CHUNK,
    Tensor,
    dtype_named,
    precision_of,
    spacing,
    widen,
)

LEAST_WIDTH = 16  # of a row that has a scale of its own
SAMPLES = 64  # of a piece, for its median
OUTLIER = 32  # times the median: a row's scale is no greater, whatever huge values it holds
MAX_UNITS, MEAN_UNITS = 4, 0.5
LEAST_SCALE = 2  # times the least normal value, so that a subnormal may be a step off
FLOAT32_SLACK = 2.0**-17
COARSE_SLACK = 2.0**-8  # of the scale, for formats of 8 bits
COARSE_SHARE = 0.5  # of the elements of such a format, which may be one step off


class Scaled(Standard):
    """An element's unit is the dtype's epsilon times its own magnitude plus that of its row.

    The row counts because a sum that cancels keeps the error of its terms.
    """

    name = "scaled"

    def __init__(self, number: NumberFormat, width: int) -> None:
        super().__init__(number, Tolerance())
        epsilon, self.least_normal = precision_of(dtype_named(number.name))
        self.unit = epsilon + (FLOAT32_SLACK if epsilon > 2.0**-30 else 2.0**-46)
        self.width = width if LEAST_WIDTH <= width <= CHUNK else 0
        self.piece_size = CHUNK // self.width * self.width if self.width else CHUNK
        self.is_coarse = number.bits == 8
        self.count = self.beyond = self.differing = 0
        self.total = self.greatest = 0.0
        self.worst = (0.0, 0.0)
        self._scales: dict[int, tuple[Tensor, int]] = {}  # by the start of a piece
        self._marks_from = float(MAX_UNITS)

    def add(self, pair: Pair) -> None:
        if self.is_coarse:
            self._add_coarse(pair)
            return
        # Most pieces need nothing but this, so it works in two buffers that stay in cache.
        a, g = widen(pair.actual), widen(pair.golden)
        if pair.kind == "complex":
            errors, sizes = np.abs(a - g), np.abs(g)
        else:
            errors = np.subtract(a, g, out=None if a is pair.actual else a)
            np.abs(errors, out=errors)
            sizes = np.abs(g, out=None if g is pair.golden else g)
        scales = self._find_scales(pair, sizes)
        sizes.reshape(scales.size, -1)[:] += scales[:, None]
        errors /= sizes
        self.count += errors.size
        if not math.isfinite(greatest := float(errors.max())):
            self.count += self.finite_part(pair).actual.size - errors.size
            errors[~pair.finite] = 0
            greatest = np.nan_to_num(errors, copy=False, nan=np.inf, posinf=np.inf).max()
        self.total += float(np.einsum("i->", errors)) / self.unit
        if greatest > MAX_UNITS * self.unit:
            self.beyond += int(np.count_nonzero(errors > MAX_UNITS * self.unit))
            if greatest / self.unit > self.greatest:
                self._keep_worst(pair.select(np.array([errors.argmax()])))
        self.greatest = max(self.greatest, float(greatest) / self.unit)

    def verdict(self, compared: int) -> Verdict:
        count = max(self.count, 1)
        if self.is_coarse:
            metrics: dict[str, float] = {"beyond": self.beyond, "mean": self.differing / count}
            limits: dict[str, float] = {"beyond": 0, "mean": COARSE_SHARE + 1 / math.sqrt(count)}
        else:
            metrics = {"max": self.greatest, "mean": self.total / count}
            limits = {"max": MAX_UNITS, "mean": MEAN_UNITS + 2 / math.sqrt(count)}
        if self.beyond:
            return Verdict(
                False, beyond_allowed(self.beyond, compared, *self.worst), metrics, limits
            )
        if metrics["mean"] <= limits["mean"]:
            return Verdict(True, say("Within the error allowed at this scale."), metrics, limits)
        self._marks_from = 0 if self.is_coarse else MEAN_UNITS
        summary = say(
            "No element is far off, but the mean error is {ratio} times the allowed one.",
            ratio=f"{metrics['mean'] / limits['mean']:.3g}",
        )
        return Verdict(False, summary, metrics, limits)

    def outliers(self, pair: Pair) -> Tensor:
        distance, allowed = self.errors(pair)
        beyond: Tensor = distance > allowed * (self._marks_from / MAX_UNITS)
        return beyond

    def errors(self, pair: Pair) -> tuple[Tensor, Tensor]:
        scales, width = self._scales[pair.start]
        scale = scales[(pair.positions - pair.start) // width].astype(np.float64)
        if self.is_coarse:
            one_step = np.where(
                pair.steps == 1, pair.distance, spacing(abs(pair.g), pair.golden.dtype) / 2
            )
            return pair.distance, np.maximum(one_step, COARSE_SLACK * scale)
        return pair.distance, MAX_UNITS * self.unit * (np.abs(pair.g) + scale)

    def _add_coarse(self, pair: Pair) -> None:
        self._find_scales(pair, np.abs(pair.g))
        pair = self.finite_part(pair)
        self.count += pair.actual.size
        pair = pair.select(np.flatnonzero(pair.differs))
        self.differing += int(np.count_nonzero(pair.distance))
        distance, allowed = self.errors(pair)
        if beyond := int(np.count_nonzero(distance > allowed)):
            self.beyond += beyond
            if (ratios := distance / allowed).max() > self.greatest:
                self.greatest = float(ratios.max())
                self._keep_worst(pair.select(np.array([ratios.argmax()])))

    def _find_scales(self, piece: Pair, sizes: Tensor) -> Tensor:
        """The mean magnitude of each row of a piece, and at least the least normal value."""
        has_rows = self.width and not (sizes.size % self.width or piece.start % self.width)
        rows = sizes.reshape(-1, self.width if has_rows else sizes.size)
        scales: Tensor = np.einsum("ij->i", rows)
        if not math.isfinite(greatest := float(scales.max()) / rows.shape[1]):
            scales, greatest = np.nan_to_num(rows, posinf=0).sum(1, np.float64), math.inf
        scales /= rows.shape[1]
        sample = sizes[:: sizes.size // SAMPLES | 1].copy()
        sample.sort()
        first, end = 0, sample.size
        if not 0 < sample[0] <= sample[-1] < math.inf:
            first, end = int(sample.searchsorted(0, "right")), int(sample.searchsorted(np.inf))
        if first < end and greatest > (cap := OUTLIER * float(sample[(first + end) // 2])):
            np.minimum(scales, cap, out=scales)
        scales += LEAST_SCALE * self.least_normal
        self._scales[piece.start] = scales, rows.shape[1]
        return scales

    def _keep_worst(self, one: Pair) -> None:
        distance, allowed = self.errors(one)
        self.worst = float(distance[0]), float(allowed[0])
