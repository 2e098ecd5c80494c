from collections.abc import Sequence

from django.utils.translation import gettext as _

from dashboard.ui.charts import SERIES, Chart
from tiling_app.charts.solves import cost_axis
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.answers import Choice
from tiling_app.engine.studies.overview import MAX_DRAWN, Overview, thinned

FEW = 64  # a curve with fewer points gets a marker at each
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def _main_axis(swept: Overview) -> dict[str, object]:
    """Logarithmic for sizes that double, which would otherwise crowd at the left."""
    sizes = sorted({point.shape[swept.main] for point in swept.cloud})
    axis: dict[str, object] = {"title": {"text": swept.main_name}}
    if sizes[len(sizes) // 2] * 8 < sizes[-1]:
        return axis | {"type": "log", "tickvals": thinned(sizes, 14)}
    return axis | {"tickformat": "d"}


def _line(number: int) -> dict[str, object]:
    return {"color": SERIES[number % len(SERIES)], "dash": DASHES[number % len(DASHES)], "width": 2}


def cost_chart(swept: Overview) -> Chart:
    curves = {assignments(swept.others_of(key)): curve for key, curve in swept.curves.items()}
    drawn = curves or {"": swept.cloud}
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "markers" if not curves else "lines+markers" if len(points) < FEW else "lines",
            "line": _line(number),
            "x": [point.shape[swept.main] for point in points],
            "y": [point.cost for point in points],
        }
        for number, (name, points) in enumerate(drawn.items())
    ]
    across = _main_axis(swept)
    is_log = "type" in across and all(
        point.cost is None or point.cost > 0 for points in drawn.values() for point in points
    )
    up = cost_axis(type="log") if is_log else cost_axis(rangemode="tozero")
    layout = {"xaxis": across, "yaxis": up}
    return Chart(_("Estimated cost for each shape"), traces, layout, 320)


def sizes_chart(swept: Overview) -> Chart:
    """The tile sizes along the first curve, drawn as steps."""
    first = swept.stretches[0].others
    stretches = thinned([each for each in swept.stretches if each.others == first], MAX_DRAWN // 4)
    xs = [*(each.first for each in stretches), stretches[-1].last]
    tilings = [each.tiling for each in (*stretches, stretches[-1])]
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "lines+markers" if xs[0] == xs[-1] else "lines",
            "line": {**_line(at), "shape": "hv", "width": 1.5},
            "x": xs,
            "y": [tiling[at] if tiling else None for tiling in tilings],
        }
        for at, name in enumerate(swept.searched_names)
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
