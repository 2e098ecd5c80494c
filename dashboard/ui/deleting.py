"""Deleting several rows at once: a list's URL with `?delete` shows its rows to choose from."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from dashboard.accounts.access import Audience
from dashboard.files.problems import InputError
from dashboard.ui.formats import phrase
from dashboard.ui.forms import is_id

MAX_AT_ONCE = 1000
REFUSALS_SHOWN = 5


def delete_several(
    request: HttpRequest, rows: QuerySet[Any], delete: Callable[[Any], object]
) -> HttpResponse:
    """Only the rows that the user saw and ticked go, whatever the filters match by now."""
    if not Audience.ENGINEERS.admits(request.user):
        raise PermissionDenied
    query = request.GET.copy()
    query.pop("delete", None)
    list_url = f"{request.path}?{query.urlencode()}".removesuffix("?")
    if request.method != "POST":
        context = {"rows": rows[:MAX_AT_ONCE], "total": rows.count(), "list_url": list_url}
        return render(request, "ui/delete_several.html", context)

    deleted, refusals = 0, []
    ticked = list(filter(is_id, request.POST.getlist("row")))[:MAX_AT_ONCE]
    # The newest first, as a later row may depend on an earlier one.
    for row in rows.filter(pk__in=ticked).order_by("-pk"):
        try:
            with transaction.atomic():
                delete(row)
            deleted += 1
        except InputError as error:
            refusals.append(f"{row}: {phrase(error.problems[0].cause)}")
    counts = {"deleted": deleted, "ticked": len(ticked)}
    messages.info(request, _("Deleted %(deleted)s of %(ticked)s.") % counts)
    for refusal in refusals[:REFUSALS_SHOWN]:
        messages.warning(request, refusal)
    return redirect(list_url)
