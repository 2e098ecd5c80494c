"""The best tiling for each of many shapes, and where it changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

import msgspec

from dashboard.phrases import Message
from tiling_app.engine.model import Model
from tiling_app.engine.solution import Status
from tiling_app.engine.studies.shapes import Sizes


class Point(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One shape of a sweep. With no tiling, `problem` says why."""

    shape: Sizes
    status: Status | Literal["error"]
    tiling: Sizes = ()
    cost: float | None = None
    lower_bound: float | None = None
    bottleneck: str = ""
    problem: Message = ""
    seconds: float = 0.0
    loss: float | None = None  # set only when one of k chosen tilings serves the shape


class Stretch(NamedTuple):
    """Neighbours along the main axis that have one tiling, or that all have none."""

    others: Sizes
    tiling: Sizes
    first: int
    last: int
    length: int  # in shapes
    end: Point
    bottlenecks: list[str]
    worst_loss: float
    is_proven: bool


@dataclass(frozen=True)
class Swept:
    """The points of a sweep, as curves along the axis that takes the most sizes."""

    model: Model
    limits: Mapping[str, int]
    points: list[Point]  # in the order of their shapes

    @cached_property
    def solved(self) -> list[Point]:
        """The points that have a tiling."""
        return [point for point in self.points if point.tiling]

    @cached_property
    def _size_counts(self) -> list[int]:
        axes = range(len(self.model.shape))
        return [len({point.shape[at] for point in self.points}) for at in axes]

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

    @cached_property
    def ranges(self) -> dict[str, tuple[int, int]]:
        """The smallest and the largest size of each axis."""
        columns = zip(*[point.shape for point in self.points], strict=True)
        axes = zip(self.model.shape_names, columns, strict=True)
        return {name: (min(sizes), max(sizes)) for name, sizes in axes}

    @property
    def parameters(self) -> list[str]:
        """The axes that tell the shapes apart for a user: a chip's fact only if it was swept."""
        axes = self.model.shape
        return [a.name for a in axes if not (a.is_chip_fact and a.name in self.fixed)]

    @property
    def other_names(self) -> list[str]:
        return [self.model.shape_names[at] for at in self.others]

    @cached_property
    def fixed(self) -> dict[str, int]:
        axes = zip(self.model.shape_names, self.points[0].shape, self._size_counts, strict=True)
        return {name: size for name, size, count in axes if count == 1 and name != self.main_name}

    @cached_property
    def curves(self) -> dict[Sizes, list[Point]]:
        if not self.others:
            return {(): self.points}
        curves: dict[Sizes, list[Point]] = {}
        for point in self.points:
            curves.setdefault(tuple([point.shape[at] for at in self.others]), []).append(point)
        return dict(sorted(curves.items()))

    @cached_property
    def stretches(self) -> list[Stretch]:
        return [
            self._stretch(others, list(points))
            for others, curve in self.curves.items()
            for _, points in groupby(curve, attrgetter("tiling"))
        ]

    def _stretch(self, others: Sizes, points: list[Point]) -> Stretch:
        end = points[-1]
        return Stretch(
            others,
            end.tiling,
            first=points[0].shape[self.main],
            last=end.shape[self.main],
            length=len(points),
            end=end,
            bottlenecks=list({point.bottleneck: None for point in points}),
            worst_loss=max([point.loss or 0.0 for point in points]),
            is_proven={point.status for point in points} == {"optimal"},
        )

    @cached_property
    def tilings(self) -> list[Sizes]:
        """The different tilings, in order of first use."""
        return list(dict.fromkeys(each.tiling for each in self.stretches if each.tiling))
