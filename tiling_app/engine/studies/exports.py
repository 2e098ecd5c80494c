"""A sweep as a file: CSV, JSON, or a C++ header."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from dashboard.files.problems import InputError
from dashboard.files.sheets import write_sheet
from dashboard.phrases import say
from tiling_app.engine.model import Model
from tiling_app.engine.studies.header import namespace_of, write_header
from tiling_app.engine.studies.sweep import Point, Swept

Provenance = Mapping[str, object]


class Format(NamedTuple):
    write: Callable[[Swept, Provenance], str]
    content_type: str


class Export(NamedTuple):
    text: str
    filename: str
    content_type: str


def point_record(model: Model, point: Point) -> dict[str, object]:
    return {
        "shape": dict(zip(model.shape_names, point.shape, strict=True)),
        "status": point.status,
        "tiling": dict(zip(model.searched_names, point.tiling, strict=False)),
        "estimated_cost": point.cost,
        "lower_bound": point.lower_bound,
        "loss": point.loss,
        "bottleneck": point.bottleneck,
        "problem": str(point.problem),
    }


def write_json(swept: Swept, provenance: Provenance) -> str:
    points = [point_record(swept.model, point) for point in swept.points]
    return msgspec.json.encode({**provenance, "points": points}).decode()


def write_csv(swept: Swept, provenance: Provenance) -> str:
    model = swept.model
    facts = ("status", "estimated_cost", "lower_bound", "loss", "bottleneck", "problem")
    blank = [None] * len(model.searched)
    rows = (
        (
            *(*p.shape, *(p.tiling or blank)),
            *(p.status, p.cost, p.lower_bound, p.loss, p.bottleneck, str(p.problem)),
        )
        for p in swept.points
    )
    # Excel needs the byte order mark to read UTF-8.
    return "\ufeff" + write_sheet([*model.shape_names, *model.searched_names, *facts], rows)


FORMATS = {
    "h": Format(write_header, "text/x-c++hdr; charset=utf-8"),
    "csv": Format(write_csv, "text/csv; charset=utf-8"),
    "json": Format(write_json, "application/json"),
}


def export(swept: Swept, provenance: Provenance, suffix: str) -> Export:
    if suffix not in FORMATS:
        known = ", ".join(FORMATS)
        raise InputError(
            say("a sweep is written as {known}, not as {suffix!r}", known=known, suffix=suffix)
        )
    write, content_type = FORMATS[suffix]
    filename = f"{namespace_of(swept.model)}_tiling.{suffix}"
    return Export(write(swept, provenance), filename, content_type)
