from collections.abc import Iterator

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Hit, News, Page, Panel, Searcher
from traces_app.models import StoredTrace
from traces_app.tabs import TraceTab, trace_tabs

TRACES_ON_HOME = 3


def find_traces(query: str, limit: int) -> Iterator[Hit]:
    for trace in StoredTrace.objects.filter(name__icontains=query)[:limit]:
        yield Hit(trace.name, trace.get_absolute_url(), _("Trace"))


def imported_traces(limit: int) -> Iterator[News]:
    for trace in StoredTrace.objects.all()[:limit]:
        yield News(trace.name, trace.get_absolute_url(), trace.created_at, _("Trace imported"))


def first_steps(request: HttpRequest) -> dict[str, object]:
    return {"traces": StoredTrace.objects.all()[:TRACES_ON_HOME]}


extensions.panels.add(Panel("home.top", "traces/first_steps.html", first_steps))
trace_tabs.add(TraceTab(_("Overview"), "traces:overview", 0))
trace_tabs.add(TraceTab(_("Kernels"), "traces:kernels", 90, lambda trace: trace.kernel_count > 0))
extensions.pages.add(Page("rules", _("Traces"), "traces:list", order=50))
extensions.searchers.add(Searcher(find_traces))
extensions.news_sources.add(imported_traces)
