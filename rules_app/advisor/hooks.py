from collections.abc import Iterator

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Hit, News, Page, Panel, Searcher
from rules_app.advisor.models import StoredTrace

ON_HOME_CARD = 3


def find_traces(query: str, limit: int) -> Iterator[Hit]:
    for trace in StoredTrace.objects.filter(name__icontains=query)[:limit]:
        yield Hit(trace.name, trace.get_absolute_url(), _("Trace"))


def home_card(request: HttpRequest) -> dict[str, object]:
    return {"traces": StoredTrace.objects.all()[:ON_HOME_CARD]}


def imported_traces(limit: int) -> Iterator[News]:
    for trace in StoredTrace.objects.all()[:limit]:
        yield News(trace.name, trace.get_absolute_url(), trace.created_at, _("Trace imported"))


extensions.pages.add(Page("rules", _("Traces"), "advisor:traces", order=50))
extensions.searchers.add(Searcher(find_traces))
extensions.panels.add(Panel("home.rules", "advisor/home_card.html", home_card, order=50))
extensions.news_sources.add(imported_traces)
