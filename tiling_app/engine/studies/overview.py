"""All that a page shows of a sweep: small, however many shapes there are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from tiling_app.engine.studies.identifiers import cpp_fields, cpp_parameters, namespace_of
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Point, Stretch, Swept

T = TypeVar("T")

MAX_CURVES = 12
MAX_DRAWN = 2400  # points in a chart: more than a screen has pixels across


class Overview(NamedTuple):
    main: int
    main_name: str
    ranges: dict[str, tuple[int, int]]  # of the axes that vary
    other_names: list[str]
    searched_names: list[str]
    stretches: list[Stretch]
    curves: dict[Sizes, list[Point]]  # thinned out; empty if there are too many to tell apart
    cloud: list[Point]  # of every curve, thinned out
    statuses: dict[str, int]
    uses: list[tuple[Sizes, int]]  # each tiling with its number of shapes, the most first
    seconds: float
    usage: str
    unit: str

    def others_of(self, others: Sizes) -> dict[str, int]:
        return dict(zip(self.other_names, others, strict=True))


def overview(swept: Swept) -> Overview:
    curves = swept.curves if len(swept.curves) <= MAX_CURVES else {}
    uses: Counter[Sizes] = Counter()
    for stretch in swept.stretches:
        uses[stretch.tiling] += stretch.length
    del uses[()]
    return Overview(
        swept.main,
        swept.main_name,
        {name: ends for name, ends in swept.ranges.items() if name not in swept.fixed},
        swept.other_names,
        swept.model.searched_names,
        swept.stretches,
        curves={key: thinned(curve, MAX_DRAWN // len(curves)) for key, curve in curves.items()},
        cloud=thinned(swept.points, MAX_DRAWN),
        statuses=dict(Counter([point.status for point in swept.points]).most_common()),
        uses=uses.most_common(),
        seconds=sum([point.seconds for point in swept.points]),
        usage=usage(swept),
        unit=swept.model.unit,
    )


def usage(swept: Swept) -> str:
    """How a caller would use the C++ header."""
    parameters = cpp_parameters(swept.parameters)
    arguments = ", ".join(str(swept.fixed.get(name, each)) for name, each in parameters.items())
    namespace, (field, *_) = namespace_of(swept.model), cpp_fields(swept.model).values()
    return (
        f'#include "{namespace}_tiling.h"\n\n'
        f"const auto* tiling = opatlas::{namespace}::Find(\n    {arguments});\n"
        f"if (tiling) Launch(tiling->{field}, ...);"
    )


def thinned(items: Sequence[T], most: int) -> list[T]:
    """About `most` evenly spaced items, including the first and the last."""
    step = -(-len(items) // most)
    return [*items[:-1:step], items[-1]]
