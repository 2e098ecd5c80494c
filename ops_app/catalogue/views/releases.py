"""Releases, how two of them differ, and what is wrong in one."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import public_read
from dashboard.ui.tables import render_list
from ops_app.catalogue import storing
from ops_app.catalogue.changes import diff_releases, usual_pair
from ops_app.catalogue.filters import ChangeFilters, FindingFilters
from ops_app.catalogue.findings import lint_release
from ops_app.catalogue.forms import RenameForm
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import pick_release, trees_of, unread_files
from ops_app.catalogue.tables import ChangeTable, FindingTable
from ops_app.catalogue.views.scope import Scope, in_release


@public_read
@require_safe
@in_release
def release_list(request: HttpRequest, scope: Scope) -> HttpResponse:
    trees = trees_of(scope.releases)
    rows = [(release, trees[release.pk]) for release in scope.releases]
    return render(request, "operators/releases.html", {"rows": rows})


@require_POST
def pin_release(request: HttpRequest, pk: int) -> HttpResponse:
    storing.pin_release(get_object_or_404(Release, pk=pk))
    return redirect("operators:releases")


@require_POST
def rename_release(request: HttpRequest, pk: int) -> HttpResponse:
    release = get_object_or_404(Release, pk=pk)
    form = RenameForm(request.POST, instance=release)
    if form.is_valid():
        storing.rename_release(release, form.cleaned_data["name"])
    else:
        messages.error(request, str(form.errors["name"][0]))
    return redirect("operators:releases")


@require_POST
def remove_tree(request: HttpRequest, pk: int) -> HttpResponse:
    storing.remove_tree(get_object_or_404(Release, pk=pk), request.POST.get("name", ""))
    return redirect("operators:releases")


@require_POST
def delete_release(request: HttpRequest, pk: int) -> HttpResponse:
    release = get_object_or_404(Release, pk=pk)
    storing.delete_release(release)
    messages.success(request, _("The release %(name)s is deleted.") % {"name": release.name})
    return redirect("operators:releases")


@public_read
@require_safe
@in_release
def release_diff(request: HttpRequest, scope: Scope) -> HttpResponse:
    old, new = _compared(request, scope)
    changes = diff_releases(old, new)
    filters = ChangeFilters(request.GET, changes)
    context = {
        "scope": scope,
        "old": old,
        "new": new,
        "filters": filters,
        "changes": len(changes),
        "breaking": sum(change.breaking for change in changes),
        "operators": len({change.operator for change in changes}),
        "unread": [problem for _, problem in unread_files(old, new)],
    }
    table = ChangeTable(filters.qs, new)
    return render_list(request, "operators/diff.html", table, "changes", context)


def _compared(request: HttpRequest, scope: Scope) -> tuple[Release, Release]:
    old, new = (
        pick_release(name, scope.releases) if (name := request.GET.get(side)) else None
        for side in ("old", "new")
    )
    if old and not new and old != scope.release:
        return old, scope.release
    if old and new:
        return old, new
    return usual_pair(old or new or scope.release, scope.releases)


@public_read
@require_safe
@in_release
def lint(request: HttpRequest, scope: Scope) -> HttpResponse:
    findings = lint_release(scope.release)
    table = FindingTable(FindingFilters(request.GET, findings).qs, scope.release)
    codes = Counter(each.finding.code for each in findings)
    context = {"scope": scope, "total": len(findings), "codes": sorted(codes.items())}
    return render_list(request, "operators/lint.html", table, "findings", context)
