"""The best tiling for each of many shapes, and where it changes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from dashboard.files.problems import InputError
from dashboard.progress import Progress, no_progress
from tiling_app.engine.evaluation import Grid, evaluate_grid
from tiling_app.engine.model import Model
from tiling_app.engine.solution import Status
from tiling_app.engine.solver import DEFAULT_TIME_LIMIT, solve
from tiling_app.engine.studies.shapes import Sizes

CELLS_AT_ONCE = 2**15  # pairs of a tiling and a shape: few enough to stay in the cache


class Point(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One shape of a sweep. With no tiling, `problem` says why."""

    shape: Sizes
    status: Status | Literal["error"]
    tiling: Sizes = ()
    cost: float | None = None
    lower_bound: float | None = None
    bottleneck: str = ""
    problem: str = ""
    seconds: float = 0.0
    loss: float | None = None  # against the shape's own best, where one of a few tilings serves it


def solve_shapes(
    model: Model,
    shapes: Sequence[Sequence[int]],
    limits: Mapping[str, int],
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
) -> list[Point]:
    """A shape that cannot be solved is a point with its cause, and costs the others nothing."""
    names = model.shape_names
    points: list[Point] = []

    def report(done: float, total: float, note: str = "") -> None:
        progress(len(points), len(shapes))

    for shape in map(tuple, shapes):
        sizes = dict(zip(names, shape, strict=True))
        started = time.perf_counter()
        try:
            best = solve(model, sizes, limits, time_limit=time_limit, progress=report)
        except InputError as error:
            seconds = time.perf_counter() - started
            points.append(Point(shape, "error", problem=str(error), seconds=seconds))
            continue
        points.append(
            Point(
                shape,
                best.status,
                tuple(best.tiling.values()),
                best.cost,
                best.lower_bound,
                best.bottleneck,
                "; ".join(str(obstacle.message) for obstacle in best.obstacles),
                best.solve_seconds,
            )
        )
    return points


class Stretch(NamedTuple):
    """Neighbours along the main axis that have one tiling, or that all have none."""

    others: Sizes
    tiling: Sizes
    points: list[Point]
    first: int
    last: int

    @property
    def worst_loss(self) -> float:
        return max(point.loss or 0.0 for point in self.points)

    @property
    def bottlenecks(self) -> list[str]:
        return list(dict.fromkeys(point.bottleneck for point in self.points))

    @property
    def is_proven(self) -> bool:
        return all(point.status == "optimal" for point in self.points)


@dataclass(frozen=True)
class Swept:
    """The points of a sweep, as curves along the axis that takes the most sizes."""

    model: Model
    limits: Mapping[str, int]
    points: Sequence[Point]

    def evaluate(self, tilings: ArrayLike, shapes: ArrayLike) -> Grid:
        """The last dimension of each is its sizes. The others broadcast."""
        names = (*self.model.searched_names, *self.model.shape_names)
        sizes = (*np.moveaxis(np.asarray(tilings), -1, 0), *np.moveaxis(np.asarray(shapes), -1, 0))
        return evaluate_grid(self.model, dict(zip(names, sizes, strict=True)), self.limits)

    @cached_property
    def solved(self) -> list[Point]:
        """The points that have a tiling."""
        return [point for point in self.points if point.tiling]

    @cached_property
    def _size_counts(self) -> list[int]:
        return [len(set(sizes)) for sizes in zip(*(p.shape for p in self.points), strict=True)]

    @cached_property
    def main(self) -> int:
        return self._size_counts.index(max(self._size_counts))

    @cached_property
    def others(self) -> list[int]:
        """The other axes that vary: their sizes tell one curve from another."""
        return [at for at, count in enumerate(self._size_counts) if count > 1 and at != self.main]

    @property
    def main_name(self) -> str:
        return self.model.shape_names[self.main]

    @property
    def main_range(self) -> tuple[int, int]:
        curves = self.curves.values()
        ends = [point.shape[self.main] for curve in curves for point in (curve[0], curve[-1])]
        return min(ends), max(ends)

    @property
    def other_names(self) -> list[str]:
        return [self.model.shape_names[at] for at in self.others]

    @property
    def fixed(self) -> dict[str, int]:
        axes = zip(self.model.shape_names, self.points[0].shape, self._size_counts, strict=True)
        return {name: size for name, size, count in axes if count == 1 and name != self.main_name}

    @cached_property
    def curves(self) -> dict[Sizes, list[Point]]:
        curves: dict[Sizes, list[Point]] = {}
        for point in sorted(self.points, key=attrgetter("shape")):
            curves.setdefault(tuple([point.shape[at] for at in self.others]), []).append(point)
        return dict(sorted(curves.items()))

    @cached_property
    def stretches(self) -> list[Stretch]:
        stretches = []
        for others, curve in self.curves.items():
            for tiling, group in groupby(curve, attrgetter("tiling")):
                points = list(group)
                first, last = points[0].shape[self.main], points[-1].shape[self.main]
                stretches.append(Stretch(others, tiling, points, first, last))
        return stretches

    @cached_property
    def tilings(self) -> list[Sizes]:
        """Each once, in the order met."""
        return list(dict.fromkeys(each.tiling for each in self.stretches if each.tiling))
