import math
from collections.abc import Mapping

from django.utils.translation import gettext as _

from dashboard.ui.charts import ACCENT, BAD, HEAT, MUTED, Chart
from dashboard.ui.formats import number
from tiling_app.engine.solution import Solution
from tiling_app.engine.studies.answers import Landscape
from tiling_app.engine.studies.loss import loss

BAR_HEIGHT = 34
FRAME_HEIGHT = 85


def cost_axis(**options: object) -> dict[str, object]:
    return {"title": {"text": _("Cost (model estimate)")}, **options}


def _bars(
    label: str,
    values: Mapping[str, float],
    texts: list[str],
    marked: list[bool],
    axis: Mapping[str, object],
) -> Chart:
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(values.values()),
        "y": list(values),
        "text": texts,
        "textposition": "auto",
        "insidetextfont": {"color": "var(--on-accent)"},
        "cliponaxis": False,
        "hoverinfo": "y+text",
        "marker": {"color": [ACCENT if mark else MUTED for mark in marked]},
    }
    names = {"type": "category", "autorange": "reversed", "ticksuffix": " ", "fixedrange": True}
    layout = {"xaxis": {**axis, "fixedrange": True}, "yaxis": names, "margin": {"t": 20}}
    return Chart(label, [trace], layout, FRAME_HEIGHT + BAR_HEIGHT * len(values))


def pipe_chart(solution: Solution) -> Chart:
    marked = [name == solution.bottleneck for name in solution.pipes]
    texts = [
        _("%s · bottleneck") % number(cost) if mark else number(cost)
        for cost, mark in zip(solution.pipes.values(), marked, strict=True)
    ]
    return _bars(_("Cost per pipe"), solution.pipes, texts, marked, cost_axis())


def buffer_chart(solution: Solution) -> Chart:
    limits = solution.limits
    shares = {name: use / (limits[name] or 1) for name, use in solution.usage.items()}
    texts = [f"{number(use)} / {number(limits[name])}" for name, use in solution.usage.items()]
    axis = {"title": {"text": _("Share of the limit")}, "range": [0, 1.03], "tickformat": ".0%"}
    return _bars(_("Buffer use"), shares, texts, [True] * len(shares), axis)


def landscape_chart(view: Landscape, solution: Solution) -> Chart:
    """Coloured by the logarithm of the cost over the best, as that ratio can be very large."""
    best = solution.cost or 0.0
    losses = [[None if cost is None else loss(cost, best) for cost in row] for row in view.costs]
    heights = [
        [None if share is None else math.log2(1 + max(share, 0)) for share in row] for row in losses
    ]
    top = max((height for row in heights for height in row if height), default=1.0)
    ticks = [top * step / 4 for step in range(5)]
    cells = {
        "type": "heatmap",
        "x": list(map(str, view.xs)),
        "y": list(map(str, view.ys)),
        "hoverongaps": False,
        "hovertemplate": "%{x} × %{y}<br>%{text}<extra></extra>",
    }
    feasible = {
        **cells,
        "z": heights,
        "zmin": 0,
        "zmax": top,
        "text": [[number(cost) for cost in row] for row in view.costs],
        "colorscale": HEAT,
        "reversescale": True,
        "colorbar": {
            "title": {"text": _("Over the best"), "side": "right"},
            "tickvals": ticks,
            "ticktext": [f"+{2**tick - 1:,.{0 if top > 0.2 else 2}%}" for tick in ticks],
            "thickness": 12,
            "outlinewidth": 0,
        },
    }
    blocked = [
        (str(x), str(y), _("%(buffer)s overflows") % {"buffer": over} if over else _("Not allowed"))
        for y, costs, overflows in zip(view.ys, view.costs, view.overflows, strict=True)
        for x, cost, over in zip(view.xs, costs, overflows, strict=True)
        if cost is None
    ]
    infeasible = {
        "type": "scatter",
        "mode": "markers",
        "name": _("Infeasible"),
        **dict(zip(("x", "y", "text"), zip(*blocked, strict=True), strict=False)),
        "marker": {"symbol": "x-thin", "size": 4, "line": {"width": 1, "color": MUTED}},
        "hovertemplate": cells["hovertemplate"],
    }
    optimum = {
        "type": "scatter",
        "mode": "markers",
        "name": _("Best tiling"),
        "x": [str(solution.tiling[view.x])],
        "y": [str(solution.tiling.get(view.y, 0))],
        "text": [number(best)],
        "marker": {
            "symbol": "star",
            "size": 16,
            "color": BAD,
            "line": {"width": 1.5, "color": "var(--surface)"},
        },
        "hovertemplate": cells["hovertemplate"],
    }
    axis = {"type": "category", "showgrid": False, "nticks": 14}
    layout = {
        "xaxis": {**axis, "title": {"text": view.x}, "range": [-0.5, len(view.xs) - 0.5]},
        "yaxis": {
            **axis,
            "title": {"text": view.y},
            "range": [-0.5, len(view.ys) - 0.5],
            "visible": bool(view.y),
        },
        "showlegend": True,
    }
    label = _("Estimated cost over two sizes")
    return Chart(label, [feasible, infeasible, optimum], layout, 440 if view.y else 200)
