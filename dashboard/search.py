"""The one search box: it asks every app, and ranks what they find together."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from rapidfuzz import fuzz

from dashboard.extensions import Hit, searchers
from dashboard.names import normalise
from dashboard.navigation import menu

MAX_QUERY_LENGTH = 200
FEW_HITS, MANY_HITS = 8, 200  # from each searcher


def search(request: HttpRequest, query: str, limit: int = FEW_HITS) -> list[Hit]:
    """With no query, every page that the reader can go to."""
    asked = [each for each in searchers if each.public or request.user.is_authenticated]
    text = query.strip()
    if hits := [hit for each in asked if each.reads_pasted_text for hit in each.find(text, limit)]:
        return hits
    query = text[:MAX_QUERY_LENGTH]
    wanted = normalise(query)
    hits = [hit for hit in _pages(request) if wanted in normalise(hit.title + hit.detail)]
    if not query:
        return hits
    if not wanted:
        hits = []
    hits += [hit for each in asked if not each.reads_pasted_text for hit in each.find(query, limit)]
    return sorted(hits, key=lambda hit: _closeness(wanted, normalise(hit.title)), reverse=True)


def search_by_kind(request: HttpRequest, query: str) -> list[tuple[str, list[Hit], bool]]:
    """Each kind, its hits, and whether it has more. The kind of the best hit comes first."""
    kinds: dict[str, list[Hit]] = {}
    for hit in search(request, query, MANY_HITS + 1):
        kinds.setdefault(str(hit.kind), []).append(hit)
    return [(kind, hits[:MANY_HITS], len(hits) > MANY_HITS) for kind, hits in kinds.items()]


def _closeness(wanted: str, title: str) -> tuple[bool, bool, float]:
    return title.startswith(wanted), wanted in title, fuzz.ratio(wanted, title)


def _pages(request: HttpRequest) -> list[Hit]:
    kind = _("Page")
    hits = [Hit(_("Home"), reverse("home"), kind)]
    hits += [
        Hit(str(tab.label), tab.url, kind, str(section.area.label))
        for section in menu(request)
        for tab in section.tabs
    ]
    if request.user.is_authenticated:
        hits += [
            Hit(_("Import"), reverse("importing:upload"), kind),
            Hit(_("Jobs"), reverse("jobs:list"), kind),
            Hit(_("Account"), reverse("accounts:account"), kind),
            Hit(_("API"), reverse("api:openapi-view"), kind),
        ]
    if request.user.is_staff:
        hits.append(Hit(pgettext("site", "Admin"), reverse("admin:index"), kind))
    return hits
