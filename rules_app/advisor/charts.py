from collections.abc import Sequence

from django.utils.translation import gettext as _

from dashboard.ui.charts import ACCENT, MUTED, SERIES, Chart
from rules_app.advisor.engine.compare import Comparison
from rules_app.advisor.engine.report import Finding, Report, Timeline

ROW_HEIGHT = 18
AXES_HEIGHT = 90
APIS_CHARTED = 12


def timeline_chart(timeline: Timeline) -> Chart:
    """A row for each operator, so that each name can be read however short it ran."""
    labels: dict[object, str] = {}
    rows = []
    for at, op in enumerate(timeline.operators):
        # The hundreds that run inside an optimizer's step share one row.
        key, label = ("inside", _("inside it")) if op.role == "inside" else (at, op.name[:32])
        labels[key] = label
        rows.append((len(labels) - 1, op))
    data = []
    for is_matched, name in ((True, _("In the match")), (False, _("Others"))):
        chosen = [(row, op) for row, op in rows if (op.role == "matched") == is_matched]
        data.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "y": [row for row, _op in chosen],
                "base": [op.start / 1000 for _row, op in chosen],
                "x": [op.host / 1000 for _row, op in chosen],
                "customdata": [[op.name, op.host / 1000] for _row, op in chosen],
                "hovertemplate": "%{customdata[0]}<br>%{customdata[1]:,.1f} µs<extra></extra>",
                "marker": {
                    "color": ACCENT if is_matched else "var(--sunken)",
                    "line": {"color": ACCENT if is_matched else MUTED, "width": 1},
                },
            }
        )
    layout = {
        "barmode": "overlay",
        "xaxis": {"title": {"text": _("µs from the start of the match")}},
        "yaxis": {
            "autorange": "reversed",
            "tickvals": list(range(len(labels))),
            "ticktext": list(labels.values()),
            "showgrid": False,
            "zeroline": False,
        },
    }
    height = AXES_HEIGHT + len(labels) * ROW_HEIGHT
    return Chart(_("Operators on the host around the match"), data, layout, height)


def steps_chart(report: Report, finding: Finding) -> Chart:
    counts = [finding.per_step.get(step, 0) for step in report.steps]
    bars = {"type": "bar", "x": report.steps, "y": counts, "name": _("Matches")}
    layout = {
        "xaxis": {"title": {"text": _("Step")}, "type": "category"},
        "yaxis": {"rangemode": "tozero", "dtick": 1 if max(counts) < 8 else None},
    }
    return Chart(_("Matches in each step"), [bars], layout, 180)


def comparison_chart(comparison: Comparison) -> Chart:
    rows = comparison.apis[:APIS_CHARTED]

    def bars(name: str, times: Sequence[float], colour: str, pattern: str) -> dict[str, object]:
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": list(range(len(rows))),
            "x": [time / 1000 for time in times],
            "hovertemplate": "%{x:,.1f} µs",
            "marker": {"color": colour, "pattern": {"shape": pattern}},
        }

    data = [
        bars(_("Before"), [row.before.host for row in rows], SERIES[5], "/"),
        bars(_("After"), [row.after.host for row in rows], ACCENT, ""),
    ]
    layout = {
        "xaxis": {"title": {"text": _("Host time at stake, µs")}},
        "yaxis": {
            "autorange": "reversed",
            "tickvals": list(range(len(rows))),
            "ticktext": [row.api.rpartition(".")[2] for row in rows],
        },
    }
    height = AXES_HEIGHT + 2 * ROW_HEIGHT * len(rows)
    return Chart(_("Host time at stake, before and after"), data, layout, height)
