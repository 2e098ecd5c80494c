from collections.abc import Sequence

from django.utils.translation import gettext as _

from dashboard.ui.charts import MUTED, Chart
from tiling_app.engine.studies.answers import Fit
from tiling_app.engine.studies.measurements import Measurement

MAX_DRAWN = 1500  # of each kind of row
LOG_AXIS = {"type": "log", "dtick": "D2", "minorloglabels": "complete", "tickformat": "~s"}


def fit_chart(fit: Fit, rows: Sequence[Measurement]) -> Chart:
    times = [row.time for row in rows]
    ends = [min(times), max(times)]
    line = {"color": MUTED, "width": 1, "dash": "dot"}
    traces: list[dict[str, object]] = [
        {"x": ends, "y": ends, "mode": "lines", "line": line, "name": _("Exact")}
    ]
    for name, is_held, symbol in (
        (_("Fitted"), False, "circle-open"),
        (_("Held back"), True, "diamond"),
    ):
        places = [at for at, held in enumerate(fit.is_held_back) if held == is_held]
        places = places[:: len(places) // MAX_DRAWN + 1]
        traces.append(
            {
                "mode": "markers",
                "name": name,
                "marker": {"symbol": symbol, "size": 7},
                "x": [times[at] for at in places],
                "y": [fit.predicted[at] for at in places],
                "text": [_("Line %(line)d") % {"line": rows[at].line} for at in places],
            }
        )
    layout = {
        "xaxis": {"title": {"text": _("Measured")}, **LOG_AXIS},
        "yaxis": {"title": {"text": _("Predicted (model estimate)")}, **LOG_AXIS},
    }
    return Chart(_("Predicted against measured"), traces, layout, 420)
