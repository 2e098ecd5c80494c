from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboard.accounts.access import signed_in_user
from dashboard.ui.tables import render_list
from ops_app.validation.installed import operators_with_reference
from ops_app.validation.tables import TracedOperatorTable
from ops_app.validation.traced import suite_from_trace, summarise
from traces_app.models import StoredTrace
from traces_app.pages import trace_page


@trace_page
def operators(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    summaries = summarise(trace)
    hidden = [] if signed_in_user(request).is_engineer else ["action"]
    table = TracedOperatorTable(summaries, operators_with_reference(), exclude=hidden)
    context = {"trace": trace, "has_cases": bool(summaries)}
    return render_list(request, "validation/trace.html", table, "operators", context)


@require_POST
def make_suite(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    return redirect(suite_from_trace(trace, request.POST.getlist("operator")))
