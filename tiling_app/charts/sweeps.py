from collections.abc import Sequence
from typing import TypeVar

from django.utils.translation import gettext as _

from dashboard.ui.charts import SERIES, Chart
from tiling_app.charts.solves import cost_axis
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.selection import Choice
from tiling_app.engine.studies.sweep import Point, Swept

T = TypeVar("T")

MAX_CURVES = 12
MAX_DRAWN = 2400  # points in a chart: more than a screen has pixels across
FEW = 64  # points, which each get a marker
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def _thinned(items: Sequence[T], most: int) -> list[T]:
    """Evenly, with both ends."""
    step = -(-len(items) // most)
    return [*items[:-1:step], items[-1]]


def _main_axis(swept: Swept) -> dict[str, object]:
    """Logarithmic for sizes that double, which would otherwise crowd at the left."""
    sizes = sorted({point.shape[swept.main] for point in swept.points})
    axis: dict[str, object] = {"title": {"text": swept.main_name}}
    if sizes[len(sizes) // 2] * 8 < sizes[-1]:
        return axis | {"type": "log", "tickvals": _thinned(sizes, 14)}
    return axis | {"tickformat": "d"}


def _line(number: int) -> dict[str, object]:
    return {"color": SERIES[number % len(SERIES)], "dash": DASHES[number % len(DASHES)], "width": 2}


def cost_chart(swept: Swept) -> Chart:
    names = swept.other_names
    curves: dict[str, Sequence[Point]] = {
        assignments(dict(zip(names, others, strict=True))): points
        for others, points in swept.curves.items()
    }
    is_cloud = len(curves) > MAX_CURVES
    if is_cloud:
        curves = {"": swept.points}
    traces = []
    for number, (name, points) in enumerate(curves.items()):
        drawn = _thinned(points, MAX_DRAWN // len(curves))
        traces.append(
            {
                "type": "scatter",
                "name": name,
                "mode": "markers" if is_cloud else "lines+markers" if len(drawn) < FEW else "lines",
                "line": _line(number),
                "x": [point.shape[swept.main] for point in drawn],
                "y": [point.cost for point in drawn],
            }
        )
    across = _main_axis(swept)
    is_log = "type" in across and all(
        point.cost is None or point.cost > 0 for point in swept.points
    )
    up = cost_axis(type="log") if is_log else cost_axis(rangemode="tozero")
    layout = {"xaxis": across, "yaxis": up}
    return Chart(_("Estimated cost for each shape"), traces, layout, 320)


def sizes_chart(swept: Swept) -> Chart:
    """Of the first curve, as steps."""
    first = next(iter(swept.curves))
    stretches = _thinned([each for each in swept.stretches if each.others == first], MAX_DRAWN // 4)
    corners = [each.points[0] for each in stretches] + [stretches[-1].points[-1]]
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "lines+markers" if len(swept.curves[first]) == 1 else "lines",
            "line": {**_line(at), "shape": "hv", "width": 1.5},
            "x": [point.shape[swept.main] for point in corners],
            "y": [point.tiling[at] if point.tiling else None for point in corners],
        }
        for at, name in enumerate(swept.model.searched_names)
    ]
    sizes = {"type": "log", "tickvals": [2**power for power in range(24)], "tickformat": "d"}
    layout = {"xaxis": _main_axis(swept), "yaxis": sizes, "hovermode": "x unified"}
    return Chart(_("Tile sizes for each shape"), traces, layout, 320)


def loss_chart(choices: Sequence[Choice], chosen: Choice) -> Chart:
    counts = [choice.count for choice in choices]
    common = {"x": counts, "meta": {"links": [f"?k={count}" for count in counts]}}
    worst = {
        **common,
        "type": "bar",
        "name": _("Worst loss"),
        "y": [choice.worst_loss for choice in choices],
        "marker": {"opacity": [1 if choice == chosen else 0.45 for choice in choices]},
    }
    mean = {**common, "name": _("Mean loss"), "y": [choice.mean_loss for choice in choices]}
    layout = {
        "xaxis": {"title": {"text": _("Tilings")}, "dtick": 1},
        "yaxis": {"tickformat": ".1~%", "hoverformat": ".2%", "rangemode": "tozero"},
    }
    return Chart(_("Estimated loss by number of tilings"), [worst, mean], layout, 300)
