"""The menu as one reader sees it on one page."""

from dataclasses import dataclass
from operator import attrgetter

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
    sections = [
        Section(
            area, [Tab(p.label, urls[p], urls[p] == here) for p in readable if p.area == area.key]
        )
        for area in sorted(extensions.areas, key=attrgetter("order"))
    ]
    return [section for section in sections if section.tabs]
