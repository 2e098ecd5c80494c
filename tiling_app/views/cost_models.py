from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import preferred_chip, signed_in_user
from dashboard.ui.downloads import download
from dashboard.ui.forms import showing_errors
from dashboard.ui.tables import render_list
from tiling_app import studies
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.studies.outline import outline
from tiling_app.filters import ModelFilters
from tiling_app.forms import SolveForm
from tiling_app.models import CostModel, ModelVersion, Solve
from tiling_app.tables import ModelTable
from tiling_app.tasks import start_solve
from tiling_app.views.shared import asked_version, page_with_form


@require_safe
def model_list(request: HttpRequest) -> HttpResponse:
    filters = ModelFilters(request.GET, CostModel.objects.filter(built_in=""))
    table = ModelTable(filters.qs)
    context = {"filters": filters, "library": LIBRARY.values()}
    return render_list(request, "tiling/model_list.html", table, "models", context)


@page_with_form
def model_detail(request: HttpRequest, pk: str) -> HttpResponse:
    version = asked_version(request, pk)
    solves = studies.of_model(Solve, version)
    if request.method == "POST":
        form = SolveForm(version, request.POST)
        if form.is_valid():
            with showing_errors(form):
                shape, user = form.filled("shape"), signed_in_user(request)
                return redirect(start_solve(version, form.target(), shape, user))
    else:
        form = _filled_form(request, version, solves)
    context = {"outline": outline(version.model), "form": form, "solves": studies.recent(solves)}
    return render(request, "tiling/model.html", {"version": version, **context})


def _filled_form(request: HttpRequest, version: ModelVersion, solves: QuerySet[Solve]) -> SolveForm:
    """Filled in from the link, or else from the reader's last solve."""
    chip = preferred_chip(request)
    if any(key.startswith("shape.") for key in request.GET):
        return SolveForm(version, initial=request.GET.dict(), chip=chip)
    own = studies.recent(solves.filter(job__created_by=signed_in_user(request))).first()
    initial = SolveForm.like(own, own.shape) if own else {}
    if request.GET.get("chip"):  # a link's chip counts for more than the last solve's
        initial["chip"] = chip
    return SolveForm(version, initial=initial, chip=chip)


@require_safe
def model_source(request: HttpRequest, pk: str) -> HttpResponse:
    version = asked_version(request, pk)
    if request.GET.get("export") == "yaml":
        return download(version.yaml, f"{version.model.name}.yaml", "application/yaml")
    versions = version.siblings.select_related("created_by")
    context = {"version": version, "versions": versions.defer("source", "definition")}
    return render(request, "tiling/model_source.html", context)


@require_POST
def delete_model(request: HttpRequest, pk: int) -> HttpResponse:
    cost_model = get_object_or_404(CostModel, pk=pk)
    studies.delete_model(cost_model)
    messages.success(request, _("%(name)s is deleted.") % {"name": cost_model})
    return redirect("tiling:models")
