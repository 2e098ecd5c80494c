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
from ops_app.catalogue.engine.diff import select_changes
from ops_app.catalogue.forms import RenameForm
from ops_app.catalogue.models import Release
from ops_app.catalogue.overviews import diff_releases, lint_release
from ops_app.catalogue.releases import pick_release, predecessor, trees_of, unread_files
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
    storing.pin_release(get_object_or_404(Release, pk=pk), "unpin" not in request.POST)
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
    new = pick_release(request.GET.get("new") or scope.release.name, scope.releases)
    old_name = request.GET.get("old") or predecessor(new, scope.releases).name
    old = pick_release(old_name, scope.releases)
    changes = diff_releases(old, new)
    shown = select_changes(changes, request.GET.get("q", ""), "breaking" in request.GET)
    context = {
        "scope": scope,
        "old": old,
        "new": new,
        "changes": len(changes),
        "breaking": sum(change.breaking for change in changes),
        "operators": len({change.operator for change in changes}),
        "unread": [problem for _, problem in unread_files(old, new)],
    }
    return render_list(request, "operators/diff.html", ChangeTable(shown, new), "changes", context)


@public_read
@require_safe
@in_release
def lint(request: HttpRequest, scope: Scope) -> HttpResponse:
    findings = lint_release(scope.release)
    code = request.GET.get("code", "")
    table = FindingTable(
        [each for each in findings if code in ("", each.finding.code)], scope.release
    )
    codes = Counter(each.finding.code for each in findings)
    context = {"scope": scope, "total": len(findings), "codes": sorted(codes.items())}
    return render_list(request, "operators/lint.html", table, "findings", context)
