from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ops_app.catalogue.engine.index import Index
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import index_of, pick_release


@dataclass(frozen=True)
class Scope:
    """The release that a page shows, and the releases that it offers to switch to."""

    release: Release
    releases: list[Release]

    @property
    def index(self) -> Index:
        return index_of(self.release)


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
