"""The lists and the pages of aclnn APIs and PyTorch calls."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dashboard.accounts.access import preferred_chip, public_read
from dashboard.chips import USUAL_CHIP, chip_choices, soc_name
from dashboard.ui.tables import render_list
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.profiles import profile_of
from ops_app.catalogue.engine.support import Kind
from ops_app.catalogue.filters import StandingFilters
from ops_app.catalogue.forms import asked_dtypes
from ops_app.catalogue.links import url_with
from ops_app.catalogue.models import Release
from ops_app.catalogue.questions import Asked
from ops_app.catalogue.releases import layers_of, release_knowing
from ops_app.catalogue.tables import StandingTable
from ops_app.catalogue.views.scope import Scope, in_release


def _chip(request: HttpRequest) -> str:
    return soc_name(preferred_chip(request)) or USUAL_CHIP


@public_read
@require_safe
@in_release
def api_list(request: HttpRequest, scope: Scope) -> HttpResponse:
    return _list(request, scope, "api")


@public_read
@require_safe
@in_release
def call_list(request: HttpRequest, scope: Scope) -> HttpResponse:
    return _list(request, scope, "call")


def _list(request: HttpRequest, scope: Scope, kind: Kind) -> HttpResponse:
    filters = StandingFilters(request.GET.dict() | {"chip": _chip(request)}, scope.release, kind)
    table = StandingTable(filters.qs, scope.release, kind, filters.chip)
    context = {"scope": scope, "kind": kind, "filters": filters, "layers": layers_of(scope.release)}
    return render_list(request, "operators/standings.html", table, f"{kind}s", context)


@public_read
@require_safe
def api_detail(request: HttpRequest, name: str) -> HttpResponse:
    return _detail(request, name, "api")


@public_read
@require_safe
def call_detail(request: HttpRequest, name: str) -> HttpResponse:
    return _detail(request, name, "call")


def _detail(request: HttpRequest, name: str, kind: Kind) -> HttpResponse:
    releases, wanted = list(Release.objects.by_precedence()), request.GET.get("release", "")
    release = release_knowing([name], wanted) if releases else None
    subject = layers_of(release).find(name, kind) if release else None
    if not release or not subject:
        return redirect(url_with(f"{kind}s", release=wanted, q=name))
    layers = layers_of(release)
    version = layers.pytorch.version_for(request.GET.get("torch")) if kind == "call" else None
    judge = Judge(layers, version)
    dtypes = asked_dtypes(request.GET)
    asked = Asked(judge, subject, _chip(request), dtypes, request.GET.get("parameter", ""))
    context = {
        "scope": Scope(release, releases),
        "layers": layers,
        "asked": asked,
        "chips": chip_choices(asked.chips),
        "version": version,
        "profile": profile_of(layers, subject, version),
    }
    return render(request, f"operators/{kind}.html", context)
