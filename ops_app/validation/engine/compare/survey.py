"""Gathers where and how two tensors differ, in memory that does not grow with them."""

import math

import numpy as np

from ops_app.validation.engine.compare.evidence import Evidence
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.compare.standards import Standard
from ops_app.validation.engine.formats import Shape
from ops_app.validation.engine.results import Bin, Diagnosis, Element, Heatmap, Pattern
from ops_app.validation.engine.tensors import Tensor, format_of, widen

# Rows and columns of the heatmap. It is most of a result's size, and most results are passes.
FINE_GRID, COARSE_GRID = (32, 64), (8, 16)
WORST_ELEMENTS = 20
DECADES = range(-7, 3)
ERROR_EDGES = np.array([10.0**decade for decade in DECADES], np.float32)
ERROR_LABELS = ["0", *(f"<1e{decade}" for decade in DECADES), f"≥1e{DECADES[-1]}", "NaN/Inf"]
ULP_EDGES = np.array([1, 2, 3, 4, 8, 16, 64, 256, 1024], np.uint64)
ULP_LABELS = "0 1 2 3 4-7 8-15 16-63 64-255 256-1023 ≥1024 NaN/Inf".split()  # noqa: SIM905


class Survey:
    def __init__(
        self,
        judge: Standard,
        shape: Shape,
        spans: tuple[range, ...],
        pieces: int,
        cells: tuple[int, int],
    ) -> None:
        self.judge = judge
        self.shape = shape
        # A last axis of 1, or the pairs of an MX scale, would make a map one cell wide.
        self.width = next((n for n in _trailing_sizes(shape) if n > 2), math.prod(shape))
        self.height = math.prod(shape) // self.width
        self.cell_height = -(-self.height // cells[0])
        self.cell_width = -(-self.width // cells[1])
        grid = -(-self.height // self.cell_height), -(-self.width // self.cell_width)
        self.wrong_by_cell = np.zeros(grid, np.int64)
        self.error_by_cell = np.zeros(grid, np.float32)
        self.error_counts = np.zeros(len(ERROR_LABELS), np.int64)
        self.ulp_counts = np.zeros(len(ULP_LABELS), np.int64)
        self.worst: list[tuple[bool, float, int, Pair]] = []
        self.evidence = Evidence(shape, spans[-1].stop, pieces)

    def add(self, piece: Pair, places: Tensor, pair: Pair, wrong: Tensor) -> None:
        """`places` and `pair` are the piece's differing elements; `wrong` marks the outliers."""
        self.evidence.add(piece, places, pair, wrong)
        if not places.size:
            return
        usable = ~pair.misplaced
        errors = np.nan_to_num(pair.error.astype(np.float32), nan=0) * usable
        self.error_counts[1:-1] += _histogram(errors[usable], ERROR_EDGES)
        self.ulp_counts[:-1] += _histogram(pair.steps[usable], ULP_EDGES)

        rows = places // self.width
        columns = (places - rows * self.width) // self.cell_width
        cells = rows // self.cell_height * self.wrong_by_cell.shape[1] + columns
        self.wrong_by_cell.reshape(-1)[:] += np.bincount(
            cells[wrong], minlength=self.wrong_by_cell.size
        )
        np.maximum.at(self.error_by_cell.reshape(-1), cells, errors)

        if measured := self.judge.errors(pair):  # the worst is then the farthest past its limit
            errors = np.nan_to_num(measured[0] / np.maximum(measured[1], 1e-300, dtype=float))
        errors[~usable] = np.inf
        self._keep_worst(places, pair, wrong, errors)

    def diagnosis(self, patterns: list[Pattern]) -> Diagnosis:
        examined, differing = self.evidence.examined, self.evidence.differing
        misplaced = differing - int(self.error_counts.sum())
        errors, ulps = self.error_counts.tolist(), self.ulp_counts.tolist()
        for counts in (errors, ulps):
            counts[0] += examined - differing
            counts[-1] = misplaced
        heatmap = Heatmap(
            list(range(0, self.height, self.cell_height)),
            list(range(0, self.width, self.cell_width)),
            self.wrong_by_cell.tolist(),
            [[float(f"{error:.3g}") for error in row] for row in self.error_by_cell.tolist()],
        )
        return Diagnosis(
            examined,
            differing,
            self.evidence.wrong,
            list(map(Bin, ERROR_LABELS, errors)),
            list(map(Bin, ULP_LABELS, ulps)),
            heatmap,
            [self._element(place, pair, wrong) for wrong, _, place, pair in self.worst],
            patterns,
        )

    def _keep_worst(self, places: Tensor, pair: Pair, wrong: Tensor, errors: Tensor) -> None:
        contenders = np.arange(places.size)
        if len(self.worst) == WORST_ELEMENTS:
            was_wrong, least = self.worst[-1][:2]
            larger = errors > least
            contenders = np.flatnonzero(wrong & larger if was_wrong else wrong | larger)
        order = np.lexsort((-errors[contenders], ~wrong[contenders]))[:WORST_ELEMENTS]
        self.worst += [
            (bool(wrong[n]), float(errors[n]), int(places[n]), pair.select(np.array([n])))
            for n in contenders[order]
        ]
        self.worst.sort(key=lambda row: row[:2], reverse=True)
        del self.worst[WORST_ELEMENTS:]

    def _element(self, place: int, pair: Pair, wrong: bool) -> Element:
        error = float(pair.error[0])
        measured = self.judge.errors(pair) or ()
        distance, allowed = [_finite(float(each[0])) for each in measured] or (None, None)
        return Element(
            index=[int(n) for n in np.unravel_index(place, self.shape)],
            actual=_value_text(pair.actual),
            golden=_value_text(pair.golden),
            actual_bits=_bits_text(pair.actual),
            golden_bits=_bits_text(pair.golden),
            error=_finite(error),
            ulp=min(int(pair.steps[0]), 2**53) if pair.finite[0] else None,
            wrong=wrong,
            distance=distance,
            allowed=allowed,
        )


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _trailing_sizes(shape: Shape) -> list[int]:
    return [math.prod(shape[axis:]) for axis in reversed(range(len(shape)))]


def _histogram(values: Tensor, edges: Tensor) -> Tensor:
    at_least = [np.count_nonzero(values >= edge) for edge in edges]
    return -np.diff([values.size, *at_least, 0])


def _value_text(one: Tensor) -> str:
    if format_of(one.dtype).kind in ("float", "complex"):
        return str(widen(one)[0])
    return str(one[0])


def _bits_text(one: Tensor) -> str:
    bits = format_of(one.dtype).bits
    return f"0x{int.from_bytes(one.tobytes(), 'little') % 2**bits:0{-(-bits // 4)}X}"
