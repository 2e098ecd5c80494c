from difflib import unified_diff

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dashboard.accounts.access import preferred_chip, signed_in_user
from dashboard.ui.downloads import download
from dashboard.ui.tables import render_list
from tiling_app import library
from tiling_app.engine.studies.outline import outline
from tiling_app.forms.solves import SolveForm
from tiling_app.models import CostModel, ModelVersion, Solve
from tiling_app.studies.launching import with_context
from tiling_app.studies.solves import start_solve
from tiling_app.tables import ModelFilters, ModelTable

RECENT = 5

page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def asked_version(request: HttpRequest, pk: int) -> ModelVersion:
    return library.find_version(pk, request.GET.get("version"))


@require_safe
def model_list(request: HttpRequest) -> HttpResponse:
    filters = ModelFilters(request.GET, CostModel.objects.all())
    table = ModelTable(filters.qs)
    return render_list(request, "tiling/model_list.html", table, "models", {"filters": filters})


@page_with_form
def model_detail(request: HttpRequest, pk: int) -> HttpResponse:
    version = asked_version(request, pk)
    solves = with_context(Solve.objects.filter(version__cost_model=pk)).defer("result")
    if request.method == "POST":
        form = SolveForm(version, request.POST)
        if form.is_valid():
            with form.showing_errors():
                user = signed_in_user(request)
                return redirect(start_solve(form.target(), form.filled("shape"), user))
    else:
        own = solves.filter(job__created_by=signed_in_user(request)).first()
        form = SolveForm.after(own, version, preferred_chip(request))
        if request.GET.get("chip"):  # a link's chip counts for more than the last solve's
            form.initial.pop("chip", None)
    context = {"outline": outline(version.model), "form": form, "solves": solves[:RECENT]}
    return render(request, "tiling/model.html", {"version": version, **context})


@require_safe
def model_source(request: HttpRequest, pk: int) -> HttpResponse:
    version = asked_version(request, pk)
    if request.GET.get("export") == "yaml":
        return download(version.yaml, f"{version.cost_model}.yaml", "application/yaml")
    versions = version.cost_model.versions
    changes = ""
    if earlier := versions.filter(number__lt=version.number).first():
        old, new = earlier.definition.splitlines(), version.definition.splitlines()
        changes = "\n".join(unified_diff(old, new, str(earlier), str(version), n=1, lineterm=""))
    listed = versions.select_related("created_by").defer("source", "definition")
    context = {"version": version, "versions": listed, "changes": changes}
    return render(request, "tiling/model_source.html", context)


@require_POST
def delete_model(request: HttpRequest, pk: int) -> HttpResponse:
    cost_model = get_object_or_404(CostModel, pk=pk)
    library.delete_model(cost_model)
    messages.success(request, _("%(name)s is deleted.") % {"name": cost_model})
    return redirect("tiling:models")
