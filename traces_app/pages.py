"""For the views, in any app, that show a stored trace in "traces/frame.html"."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import preferred_chip
from dashboard.chips import soc_name
from traces_app.models import StoredTrace

MAX_OPERATORS_AT_ONCE = 200_000  # analysing these takes about as long as a page may


def trace_page(
    view: Callable[[HttpRequest, StoredTrace], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Gives the view its trace. A large one first gets the frame, which then fetches the view."""

    @require_safe
    @vary_on_headers("HX-Request")
    @wraps(view)
    def page(request: HttpRequest, pk: int) -> HttpResponse:
        trace = get_object_or_404(StoredTrace, pk=pk)
        if loads_later(request, trace):
            return render(request, "traces/frame.html", {"trace": trace})
        return view(request, trace)

    return page


def loads_later(request: HttpRequest, *traces: StoredTrace) -> bool:
    """Whether the page should show "traces/loading.html" in place of its slow content."""
    is_first_request = "HX-Request" not in request.headers and "export" not in request.GET
    return is_first_request and sum(t.operator_count for t in traces) > MAX_OPERATORS_AT_ONCE


def chosen_chip(request: HttpRequest, trace: StoredTrace) -> str:
    """The one in the query, else the one that the trace ran on, else the user's own."""
    return soc_name(request.GET.get("chip") or trace.chip or preferred_chip(request))
