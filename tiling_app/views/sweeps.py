from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import preferred_chip, signed_in_user
from dashboard.api.forms import validated
from dashboard.ui.downloads import download
from dashboard.ui.forms import is_id, showing_errors
from tiling_app.charts.sweeps import cost_chart, loss_chart, sizes_chart
from tiling_app.engine.studies.overview import Overview
from tiling_app.forms import SelectionForm, SweepForm
from tiling_app.models import ModelVersion, Selection, Solve, Sweep
from tiling_app.studies import RECENT, export_sweep, of_model, overview_of, recent, with_context
from tiling_app.tables import SweepTable
from tiling_app.tasks import start_selection, start_sweep
from tiling_app.views.shared import asked_version, page_with_form, study_list

STRETCHES_ON_A_PAGE = 20


def sweep_list(request: HttpRequest) -> HttpResponse:
    return study_list(request, Sweep.objects.all(), SweepTable, _("Sweeps"), "sweeps")


@page_with_form
def new_sweep(request: HttpRequest, pk: str) -> HttpResponse:
    version = asked_version(request, pk)
    if request.method == "POST":
        form = SweepForm(version, request.POST, request.FILES)
        if form.is_valid():
            with showing_errors(form):
                sizes, sheet = form.filled("shape"), form.cleaned_data["sheet"]
                user = signed_in_user(request)
                return redirect(start_sweep(version, form.target(), sizes, sheet, user))
    else:
        initial = _earlier_input(request, version)
        form = SweepForm(version, initial=initial, chip=preferred_chip(request))
    sweeps = recent(of_model(Sweep, version))
    context = {"version": version, "form": form, "sweeps": sweeps}
    return render(request, "tiling/sweep_form.html", context)


def _earlier_input(request: HttpRequest, version: ModelVersion) -> dict[str, object]:
    """Initial values from the solve or sweep whose job `?like=` names, or the reader's last."""
    job = request.GET.get("like", "")
    whose = {"job": job} if is_id(job) else {"job__created_by": request.user}
    solve = recent(of_model(Solve, version).filter(**whose)).first()
    sweep = recent(of_model(Sweep, version).filter(**whose)).first()
    if sweep and (not solve or sweep.job_id > solve.job_id):
        return SweepForm.like(sweep, sweep.sizes)
    return SweepForm.like(solve, solve.shape) if solve else {}


@require_safe
def sweep_detail(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(with_context(Sweep.objects.all()), pk=pk)
    if suffix := request.GET.get("export"):
        return download(*export_sweep(sweep, suffix))
    context: dict[str, object] = {"study": sweep, "sweep": sweep}
    if sweep.job.succeeded:
        context |= _curves(request, overview_of(sweep))
        context |= {
            "form": SelectionForm(),
            "selections": sweep.selections.defer("result")[:RECENT],
        }
    return render(request, "tiling/sweep.html", context)


@require_POST
def new_selection(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(Sweep.objects.defer("shapes"), pk=pk)
    most = validated(SelectionForm(request.POST)).cleaned_data["most"]
    return redirect(start_selection(sweep, most, signed_in_user(request)))


@require_safe
def selection_detail(request: HttpRequest, pk: int) -> HttpResponse:
    rows = Selection.objects.select_related("sweep__job__created_by", "sweep__version__cost_model")
    selection = get_object_or_404(rows.select_related("job").defer("sweep__shapes"), pk=pk)
    context: dict[str, object] = {"selection": selection, "sweep": selection.sweep}
    suffix = request.GET.get("export")
    if suffix or selection.job.succeeded:
        choices, choice = selection.choices, selection.choice(request.GET.get("k"))
        if suffix:
            return download(*export_sweep(selection.sweep, suffix, choice))
        context |= {"choices": choices, "choice": choice, "loss_chart": loss_chart(choices, choice)}
        if choice.tilings:
            context |= _curves(request, overview_of(selection.sweep, choice))
    return render(request, "tiling/selection.html", context)


def _curves(request: HttpRequest, swept: Overview) -> dict[str, object]:
    return {
        "swept": swept,
        "cost_chart": cost_chart(swept),
        "sizes_chart": sizes_chart(swept),
        "first_curve": swept.others_of(swept.stretches[0].others),
        "page": Paginator(swept.stretches, STRETCHES_ON_A_PAGE).get_page(request.GET.get("page")),
    }
