"""The tab of a stored trace that says what becomes of its calls on a chip."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboard.chips import USUAL_CHIP, chip_choices
from dashboard.ui.tables import render_list
from ops_app.catalogue.engine.support import known_chip
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import index_of
from ops_app.catalogue.tables import TraceCallTable
from ops_app.catalogue.trace_porting import port_stored_trace, release_for_calls
from ops_app.catalogue.views.scope import Scope
from ops_app.catalogue.wording import CALL_OUTCOMES
from traces_app.models import StoredTrace
from traces_app.pages import chosen_chip, trace_page


@trace_page
def trace_on_chip(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    releases = list(Release.objects.by_precedence())
    if not releases:
        return render(request, "operators/trace.html", {"trace": trace})
    release = release_for_calls(request.GET.get("release", ""))
    chip = known_chip(chosen_chip(request, trace) or USUAL_CHIP, index_of(release).chips)
    report = port_stored_trace(trace, release, chip)
    outcome = request.GET.get("outcome")
    shown = [row for row in report.calls if not outcome or row.outcome == outcome]
    context = {
        "trace": trace,
        "scope": Scope(release, releases),
        "report": report,
        "chips": chip_choices([chip]),
        "total": sum(report.counts.values()),
        "outcomes": [(key, *CALL_OUTCOMES[key], n) for key, n in report.counts.items() if n],
    }
    table = TraceCallTable(shown, release, chip)
    return render_list(request, "operators/trace.html", table, f"{trace}-on-{chip}", context)
