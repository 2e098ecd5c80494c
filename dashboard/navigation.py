"""The menu: the areas and tabs that the user may open, with the current one marked."""

from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import resolve, reverse
from django_stubs_ext import StrOrPromise

from dashboard import extensions
from dashboard.accounts.access import policy_of


@dataclass(frozen=True)
class Tab:
    label: StrOrPromise
    url: str
    current: bool


@dataclass(frozen=True)
class Section:
    area: extensions.Area
    tabs: list[Tab]

    @property
    def url(self) -> str:
        return self.tabs[0].url

    @property
    def current(self) -> bool:
        return any(tab.current for tab in self.tabs)


def menu(request: HttpRequest) -> list[Section]:
    urls = {page: reverse(page.url_name) for page in extensions.pages}
    readable = [
        page
        for page in sorted(urls, key=attrgetter("order"))
        if policy_of(resolve(urls[page]).func).read.admits(request.user)
    ]
    here = max(filter(request.path.startswith, urls.values()), key=len, default=None)
    sections = []
    for area in sorted(extensions.areas, key=attrgetter("order")):
        own = [page for page in readable if page.area == area.key]
        query = _kept_query(request, area) if here in map(urls.get, own) else ""
        if own:
            tabs = [Tab(page.label, urls[page] + query, urls[page] == here) for page in own]
            sections.append(Section(area, tabs))
    return sections


def _kept_query(request: HttpRequest, area: extensions.Area) -> str:
    kept = {key: request.GET[key] for key in area.keeps if request.GET.get(key)}
    return f"?{urlencode(kept)}" if kept else ""
