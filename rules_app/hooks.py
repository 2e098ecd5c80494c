from collections.abc import Iterator
from itertools import islice

from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Area, Hit, News, Page, Panel, Searcher
from dashboard.names import normalise
from rules_app.engine.lint import find_warnings
from rules_app.engine.operators import rules_for_operator
from rules_app.models import Revision, RuleEntry, RuleSet

PAGES_OF_A_SET = {
    "rules:dataflow": _("Dataflow rules"),
    "rules:matrix": _("API × version"),
    "rules:compare": _("Compare versions"),
    "rules:playground": _("Playground"),
    "rules:export": _("Export"),
}


def find_rules(query: str, limit: int) -> Iterator[Hit]:
    if not (wanted := normalise(query)):
        return
    rows = RuleEntry.objects.filter(search_text__contains=wanted).select_related("rule_set")
    latest_first = rows.order_by("-rule_set", "-position")[:limit]
    hits: dict[tuple[int, str], Hit] = {}
    for row in latest_first:
        for hit in _hits(row, wanted):
            hits.setdefault((row.rule_set_id, hit.title), hit)
    yield from islice(hits.values(), limit)
    for rule_set in RuleSet.objects.filter(name__icontains=query)[:limit]:
        yield Hit(rule_set.name, rule_set.get_absolute_url(), _("Rule set"))
    pages = {
        name: str(label)
        for name, label in PAGES_OF_A_SET.items()
        if wanted in normalise(str(label))
    }
    if pages and (default := RuleSet.objects.default()):
        for name, label in pages.items():
            yield Hit(label, reverse(name, args=[default.slug]), _("Page"), default.name)


def _hits(row: RuleEntry, wanted: str) -> Iterator[Hit]:
    url = row.get_absolute_url()
    for change in row.value.changes:
        if change.patterns and any(
            wanted in normalise(text) for text in (change.api, *change.patterns)
        ):
            detail = f"{row} · {row.rule_set}"
            yield Hit(change.api, f"{url}#{slugify(change.api)}", _("Rule"), detail)
    if wanted in normalise(str(row)):
        yield Hit(str(row), url, _("Rule entry"), row.rule_set.name)


def home_card(request: HttpRequest) -> dict[str, object]:
    if (rule_set := RuleSet.objects.default()) is None:
        return {}
    book = rule_set.head.rulebook
    apis = {change.api for entry in book.entries for change in entry.changes if change.patterns}
    return {"rule_set": rule_set, "book": book, "apis": apis, "warnings": find_warnings(book)}


def operator_panel(request: HttpRequest, name: str, **others: object) -> dict[str, object] | None:
    rule_set = RuleSet.objects.default()
    rules = rules_for_operator(rule_set.head.rulebook, name) if rule_set else []
    return {"rule_set": rule_set, "rules": rules} if rules else None


def recent_changes(limit: int) -> Iterator[News]:
    for each in Revision.objects.without_content().select_related("rule_set")[:limit]:
        title = f"{each.rule_set}: {each.summary}"
        yield News(title, each.get_absolute_url(), each.created_at, each.byline)


extensions.areas.add(Area("rules", _("Rules"), _("Which fused APIs would speed up my step?"), 1))
extensions.pages.add(
    Page("rules", _("Rules"), "rules:default"), Page("rules", _("Rule sets"), "rules:sets", 1)
)
extensions.searchers.add(Searcher(find_rules, public=True))
extensions.panels.add(
    Panel("home.rules", "rules/home_card.html", home_card, public=True),
    Panel("operator", "rules/operator_panel.html", operator_panel, public=True, order=30),
)
extensions.news_sources.add(recent_changes)
