"""The one search box: it asks every app, and ranks what they find together."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from rapidfuzz import fuzz

from dashboard.extensions import Hit, searchers
from dashboard.names import squash
from dashboard.navigation import menu

MAX_QUERY_LENGTH = 200
HITS_PER_SEARCHER = 8


def search(request: HttpRequest, query: str) -> list[Hit]:
    """With no query, every page that the reader can go to."""
    query = query.strip()[:MAX_QUERY_LENGTH]
    wanted = squash(query)
    hits = [hit for hit in _pages(request) if wanted in squash(hit.title + hit.detail)]
    if not query:
        return hits
    if not wanted:
        hits = []
    for searcher in searchers:
        if searcher.public or request.user.is_authenticated:
            hits += searcher.find(query, HITS_PER_SEARCHER)
    return sorted(hits, key=lambda hit: _closeness(wanted, squash(hit.title)), reverse=True)


def _closeness(wanted: str, title: str) -> tuple[bool, float]:
    return wanted in title, fuzz.ratio(wanted, title)


def _pages(request: HttpRequest) -> list[Hit]:
    kind = _("Page")
    hits = [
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
    return hits
