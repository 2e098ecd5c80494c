"""What the pages of every kind of study have in common."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from dashboard.ui.tables import Table, render_list
from tiling_app import studies
from tiling_app.filters import StudyFilters
from tiling_app.library import find_version
from tiling_app.models import ModelVersion, Selection, Study

page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def asked_version(request: HttpRequest, pk: str) -> ModelVersion:
    return find_version(pk, request.GET.get("version"))


def study_list(
    request: HttpRequest, rows: QuerySet[studies.S], table: type[Table], title: str, name: str
) -> HttpResponse:
    filters = StudyFilters(request.GET, studies.with_context(rows))
    context = {"filters": filters, "title": title}
    return render_list(
        request, "tiling/study_list.html", table(filters.qs), name, context, studies.delete_study
    )


@require_POST
def delete_study(request: HttpRequest, pk: int, kind: type[Study]) -> HttpResponse:
    study = get_object_or_404(kind, pk=pk)
    studies.delete_study(study)
    messages.success(request, _("%(name)s is deleted.") % {"name": study})
    return redirect(
        study.sweep if isinstance(study, Selection) else f"tiling:{kind._meta.model_name}s"
    )
