from collections.abc import Sequence
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import signed_in_user
from dashboard.files.problems import InputError, Problem
from dashboard.ui.tables import render_list
from rules_app import revisions
from rules_app.filters import RevisionFilters
from rules_app.preview import Preview
from rules_app.selection import find_revision
from rules_app.tables import RevisionTable
from rules_app.views.frame import frame, render_page


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    head = find_revision(slug)
    filters = RevisionFilters(request.GET, head.rule_set.revisions.without_content())
    context = frame(head) | {"filters": filters}
    table = RevisionTable(filters.qs)
    return render_list(request, "rules/history.html", table, f"{slug}-history", context)


@require_safe
def revision(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    return _revision_page(request, slug, number)


@require_POST
def revert(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    try:
        reverted = revisions.revert(slug, number, signed_in_user(request))
    except InputError as error:
        return _revision_page(request, slug, number, error.problems)
    messages.success(request, _("Revision %(number)d is reverted.") % {"number": number})
    return redirect(reverted)


@require_POST
def restore(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    try:
        return redirect(revisions.restore(slug, number, signed_in_user(request)))
    except InputError as error:
        return _revision_page(request, slug, number, error.problems)


def _revision_page(
    request: HttpRequest, slug: str, number: int, problems: Sequence[Problem] = ()
) -> HttpResponse:
    shown = find_revision(slug, number)
    context = {"shown": shown, "preview": Preview.of_revision(shown), "problems": problems}
    response = render_page(request, "rules/revision.html", shown.rule_set.head, **context)
    response.status_code = HTTPStatus.UNPROCESSABLE_ENTITY if problems else HTTPStatus.OK
    return response
