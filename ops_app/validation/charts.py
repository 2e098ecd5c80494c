import math
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from dashboard.ui.charts import ACCENT, BAD, GOOD, HEAT, MUTED, WARN, Chart
from ops_app.validation.engine.results import Bin, Diagnosis
from ops_app.validation.models import Result, Run, Status

# A colour, a marker and a fill pattern for each status, so that colour is not the only cue.
STYLES = {
    Status.FAILED: (BAD, "x", "x"),
    Status.ERROR: (WARN, "triangle-up", "/"),
    Status.PASSED: (GOOD, "circle", ""),
    Status.SKIPPED: (MUTED, "circle-open", "."),
}
# A logarithmic axis has no place for zero, so exact results get a line of their own below it.
EXACT, LEAST_DECADE, GREATEST_DECADE = -10, -8, 2
SUNKEN = "var(--sunken)"
MAX_POINTS = 500
MAX_TICKS = 8
CASES_TIMED = 6
BARS_AT_LEAST = 12


def errors_by_case(results: Sequence[Result]) -> Chart | None:
    traces = []
    for status, (colour, symbol, _pattern) in STYLES.items():
        points = [each for each in results if each.status == status and each.max_error is not None]
        if points:
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": status.label,
                    "x": [each.position for each in points],
                    "y": [_decade(each.max_error) for each in points],
                    "text": [f"{each.name}: {each.max_error:.3g}" for each in points],
                    "hoverinfo": "text",
                    "marker": {"color": colour, "symbol": symbol, "size": 8},
                    "meta": {"links": [each.get_absolute_url() for each in points]},
                }
            )
    last = max((each.position for each in results), default=0)
    decades = range(LEAST_DECADE, GREATEST_DECADE + 1, 2)
    layout = {
        "showlegend": True,
        "xaxis": {"title": {"text": _("Case")}, "zeroline": False, "range": [0.5, last + 0.5]}
        | _whole_ticks(last),
        "yaxis": {
            "title": {"text": _("Relative error")},
            "range": [EXACT - 1, GREATEST_DECADE + 1],
            "tickvals": [EXACT, *decades],
            "ticktext": ["0", *(f"1e{decade}" for decade in decades)],
            "zeroline": False,
        },
    }
    return Chart(_("The greatest relative error of each case"), traces, layout) if traces else None


def trend(runs: Sequence[Run]) -> Chart:
    traces = [
        {
            "type": "bar",
            "name": status.label,
            "x": [f"#{run.pk}" for run in runs],
            "y": [run.counts.get(status, 0) for run in runs],
            "marker": {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            "meta": {"links": [run.get_absolute_url() for run in runs]},
        }
        for status, (colour, _symbol, pattern) in STYLES.items()
        if any(run.counts.get(status) for run in runs)
    ]
    cases = max(sum(run.counts.get(status, 0) for status in STYLES) for run in runs)
    layout = {
        "barmode": "stack",
        "showlegend": True,
        "hovermode": "x unified",
        "xaxis": {"type": "category", "range": [-0.5, max(len(runs), BARS_AT_LEAST) - 0.5]},
        "yaxis": {"title": {"text": _("Cases")}, **_whole_ticks(cases)},
    }
    return Chart(_("The verdicts of each run"), traces, layout, height=240)


def times(runs: Sequence[Run], by_case: Mapping[str, Mapping[int, float]]) -> Chart | None:
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": [f"#{run.pk}" for run in runs],
            "y": [1000 * seconds[run.pk] if run.pk in seconds else None for run in runs],
            "marker": {"symbol": symbol, "size": 7},
            "hovertemplate": "%{y:.3g} ms",
            "meta": {"links": [run.get_absolute_url() for run in runs]},
        }
        for symbol, (name, seconds) in enumerate(by_case.items())
    ]
    layout = {
        "showlegend": True,
        "hovermode": "x unified",
        "xaxis": {"type": "category", "range": [-0.5, max(len(runs), BARS_AT_LEAST) - 0.5]},
        "yaxis": {"title": {"text": _("Milliseconds")}, "rangemode": "tozero"},
    }
    return Chart(_("The candidate's time in each run"), traces, layout) if traces else None


def heatmap(diagnosis: Diagnosis) -> Chart:
    """Counts the wrong elements if there are any. Otherwise it shows the greatest error."""
    grid = diagnosis.heatmap
    label = _("Wrong elements") if diagnosis.wrong else _("Greatest error")
    cells = grid.wrong if diagnosis.wrong else grid.max_error
    greatest = max(map(max, cells)) or 1
    # One wrong element must stand out from none, however many another cell has.
    edge = 0.5 / greatest
    wrong_scale = (0, SUNKEN), (edge, SUNKEN), (edge, WARN), (1, BAD)
    trace = {
        "type": "heatmap",
        "x": grid.column_starts,
        "y": grid.row_starts,
        "z": cells,
        "zmin": 0,
        "zmax": greatest,
        "colorscale": wrong_scale if diagnosis.wrong else HEAT,
        "colorbar": {"thickness": 10, "exponentformat": "e", "outlinewidth": 0}
        | {"title": {"text": label, "side": "right"}}
        | (_whole_ticks(greatest) if diagnosis.wrong else {}),
        "hovertemplate": _("From row {y}, column {x}: {z}").replace("{", "%{") + "<extra></extra>",
    }
    plain = {"showgrid": False, "zeroline": False}
    layout = {
        "xaxis": {"title": {"text": _("Column")}, **plain, **_whole_ticks(grid.column_starts[-1])},
        "yaxis": {"title": {"text": _("Row")}, "autorange": "reversed", **plain}
        | _whole_ticks(grid.row_starts[-1]),
    }
    return Chart(_("Where in the tensor the errors lie"), [trace], layout, height=320)


def histogram(bins: Sequence[Bin], title: str) -> Chart:
    counts = [each.count for each in bins]
    trace = {
        "type": "bar",
        "x": [each.label for each in bins],
        "y": [count or None for count in counts],
        "text": [f"{count:,}" if count else "" for count in counts],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "x+text",
        "marker": {"color": ACCENT},
    }
    # Starts below 1, or one wrong element among millions would be a bar of no height.
    span = [-0.5, math.log10(max(*counts, 1)) + 0.6]
    layout = {
        "xaxis": {"type": "category", "tickangle": -90, "title": {"text": title}},
        "yaxis": {"type": "log", "range": span, "dtick": 1, "title": {"text": _("Elements")}},
    }
    return Chart(title, [trace], layout, height=280)


def _decade(error: float | None) -> float:
    return min(max(math.log10(error), LEAST_DECADE - 1), GREATEST_DECADE + 0.5) if error else EXACT


def _whole_ticks(greatest: float) -> dict[str, object]:
    return {"dtick": 1} if greatest <= MAX_TICKS else {}
