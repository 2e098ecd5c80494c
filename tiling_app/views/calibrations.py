from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import preferred_chip, signed_in_user
from dashboard.ui.downloads import download_sheet
from dashboard.ui.forms import posted, showing_errors
from tiling_app import studies
from tiling_app.charts.calibrations import fit_chart
from tiling_app.forms import CalibrationForm
from tiling_app.models import Calibration
from tiling_app.studies import recent, with_context
from tiling_app.tables import CalibrationTable
from tiling_app.tasks import start_calibration
from tiling_app.views.shared import asked_version, page_with_form, study_list


def calibration_list(request: HttpRequest) -> HttpResponse:
    rows = Calibration.objects.select_related("saved_as")
    return study_list(request, rows, CalibrationTable, _("Calibrations"), "calibrations")


@page_with_form
def new_calibration(request: HttpRequest, pk: str) -> HttpResponse:
    version = asked_version(request, pk)
    model = version.model
    columns = [*model.given_names, *model.searched_names, "time_us" if model.unit else "time"]
    if request.GET.get("export") == "csv":
        return download_sheet(columns, [], "measurements")
    form = CalibrationForm(posted(request), request.FILES or None, chip=preferred_chip(request))
    if form.is_valid():
        with showing_errors(form):
            return redirect(
                start_calibration(version, signed_in_user(request), **form.cleaned_data)
            )
    earlier = recent(studies.of_model(Calibration, version))
    context = {"form": form, "columns": columns, "earlier": earlier}
    return render(request, "tiling/calibration_form.html", {"version": version, **context})


@require_safe
def calibration_detail(request: HttpRequest, pk: int) -> HttpResponse:
    calibration = get_object_or_404(with_context(Calibration.objects.all()), pk=pk)
    context: dict[str, object] = {"study": calibration, "seed": str(calibration.seed)}
    if calibration.job.succeeded:
        fit, is_engineer = calibration.fit, signed_in_user(request).is_engineer
        context |= {
            "fit": fit,
            "may_save": is_engineer and not (fit.objection or calibration.saved_as),
            "fit_chart": fit_chart(fit, calibration.rows),
            "errors": [(_("Held back"), *fit.held_back), (_("Fitted"), *fit.fitted)],
        }
    return render(request, "tiling/calibration.html", context)


@require_POST
def save_fit(request: HttpRequest, pk: int) -> HttpResponse:
    version = studies.save_fit(pk, signed_in_user(request), request.POST.get("latest"))
    messages.success(request, _("Saved. This version’s costs are in the unit of your times."))
    return redirect(version)
