from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ops_app.catalogue.engine.index import Index
from ops_app.catalogue.models import Release
from ops_app.catalogue.overviews import index_of
from ops_app.catalogue.releases import larger_releases, pick_release


@dataclass(frozen=True)
class Scope:
    """The release that a page is about, and those that it could be about."""

    release: Release
    releases: list[Release]

    @property
    def index(self) -> Index:
        return index_of(self.release)

    @property
    def larger(self) -> list[Release]:
        return larger_releases(self.release, self.releases)


def in_release(
    view: Callable[[HttpRequest, Scope], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Gives a view the release of `?release=`. With none imported, the page says what to do."""

    @wraps(view)
    def scoped(request: HttpRequest) -> HttpResponse:
        releases = list(Release.objects.by_precedence())
        if not releases:
            return render(request, "operators/empty.html")
        name = request.POST.get("release") or request.GET.get("release", "")
        return view(request, Scope(pick_release(name, releases), releases))

    return scoped
