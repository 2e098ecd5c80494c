from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Hit, News, Page, Searcher
from rules_app.advisor.models import StoredTrace
from rules_app.engine.diff import CountChange
from rules_app.engine.rules import RulesInEffect
from rules_app.preview import finding_comparers


def find_traces(query: str, limit: int) -> Iterator[Hit]:
    for trace in StoredTrace.objects.filter(name__icontains=query)[:limit]:
        yield Hit(trace.name, trace.get_absolute_url(), _("Trace"))


def imported_traces(limit: int) -> Iterator[News]:
    for trace in StoredTrace.objects.all()[:limit]:
        yield News(trace.name, trace.get_absolute_url(), trace.created_at, _("Trace imported"))


def compare_findings(
    trace: StoredTrace, before: RulesInEffect | None, after: RulesInEffect | None
) -> list[CountChange]:
    from rules_app.advisor.engine.findings import compare_rules  # it loads NumPy

    return compare_rules(trace.load(), before, after)


finding_comparers.add(compare_findings)
extensions.pages.add(Page("rules", _("Traces"), "advisor:traces", order=50))
extensions.searchers.add(Searcher(find_traces))
extensions.news_sources.add(imported_traces)
