"""A sweep as a file: CSV, JSON, a C++ header or a Python module."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from dashboard.files.problems import InputError
from dashboard.files.sheets import write_sheet
from dashboard.phrases import say
from tiling_app.engine.studies.answers import DEFAULT_TILINGS
from tiling_app.engine.studies.identifiers import namespace_of
from tiling_app.engine.studies.sweep import Point, Swept
from tiling_app.engine.units import microseconds

if TYPE_CHECKING:
    from tiling_app.engine.studies.lookup import Lookup

CONTENT_TYPES = {
    "h": "text/x-c++hdr; charset=utf-8",
    "py": "text/x-python; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
}
CODE = ("h", "py")


class Export(NamedTuple):
    text: str
    filename: str
    content_type: str


@dataclass(frozen=True)
class Exporter:
    """The modules that write code are imported where they are called, as they load NumPy."""

    swept: Swept
    provenance: Mapping[str, object]
    best: Swept | None = None  # each shape with its own best tiling, if `swept` has only k
    configs: int = DEFAULT_TILINGS  # how many to offer to an autotuner

    def export(self, suffix: str) -> Export:
        writers = {"h": self.header, "py": self.module, "csv": self.csv, "json": self.json}
        if suffix not in writers:
            known = ", ".join(writers)
            raise InputError(
                say("a sweep is written as {known}, not as {suffix!r}", known=known, suffix=suffix)
            )
        filename = f"{namespace_of(self.swept.model)}_tiling.{suffix}"
        return Export(writers[suffix](), filename, CONTENT_TYPES[suffix])

    @cached_property
    def lookup(self) -> "Lookup":
        from tiling_app.engine.studies.coverage import coverage_of
        from tiling_app.engine.studies.lookup import Lookup

        if not self.swept.tilings:
            cause = say("no shape of the sweep has a tiling, so there is nothing to look up")
            raise InputError(cause)
        return Lookup(self.swept, coverage_of(self.swept, self.best or self.swept))

    def header(self) -> str:
        from tiling_app.engine.studies.header import write_header

        return write_header(self.lookup, self.provenance)

    def module(self) -> str:
        from tiling_app.engine.studies.autotune import autotune_tilings
        from tiling_app.engine.studies.module import write_module

        lookup = self.lookup
        autotuned = autotune_tilings(self.swept, self.best or self.swept, self.configs)
        return write_module(lookup, autotuned, self.provenance)

    def json(self) -> str:
        points = list(map(self._record, self.swept.points))
        return msgspec.json.encode({**self.provenance, "points": points}).decode()

    def csv(self) -> str:
        model, axes = self.swept.model, self._axes
        facts = ["status", "estimated_cost", "lower_bound", "loss", "bottleneck", "problem"]
        facts += ["time_us"] if model.unit else []
        blank = [None] * len(model.searched)
        rows = (
            (
                *(p.shape[at] for at in axes.values()),
                *(p.tiling or blank),
                *(p.status, p.cost, p.lower_bound, p.loss, p.bottleneck, str(p.problem)),
                *([microseconds(model, p.cost, self.swept.limits)] if model.unit else []),
            )
            for p in self.swept.points
        )
        # Excel needs the byte order mark to read UTF-8.
        return "\ufeff" + write_sheet([*axes, *model.searched_names, *facts], rows)

    @cached_property
    def _axes(self) -> dict[str, int]:
        """The axes to write, with their places in a shape."""
        return {name: self.swept.model.shape_names.index(name) for name in self.swept.parameters}

    def _record(self, point: Point) -> dict[str, object]:
        model = self.swept.model
        return {
            "shape": {name: point.shape[at] for name, at in self._axes.items()},
            "status": point.status,
            "tiling": dict(zip(model.searched_names, point.tiling, strict=False)),
            "estimated_cost": point.cost,
            "time_us": microseconds(model, point.cost, self.swept.limits),
            "lower_bound": point.lower_bound,
            "loss": point.loss,
            "bottleneck": point.bottleneck,
            "problem": str(point.problem),
        }
