from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import engineers_only, preferred_chip, signed_in_user
from dashboard.files.problems import InputError, Problem
from dashboard.jobs.models import Job
from dashboard.ui.formats import phrase
from dashboard.ui.forms import posted, showing_errors
from dashboard.ui.tables import render_list
from ops_app.catalogue.releases import find_entry
from ops_app.validation import charts, exports, history
from ops_app.validation.filters import CaseFilters, SuiteFilters
from ops_app.validation.forms.runs import RunForm
from ops_app.validation.forms.suites import SuiteForm
from ops_app.validation.installed import golden_script, has_kernel
from ops_app.validation.models import SIMULATION, Suite
from ops_app.validation.models.runs import TRACK_FIELDS
from ops_app.validation.schedules import find_obstacles
from ops_app.validation.suites import export_cases, generate_suite, save_suite, suggested_operators
from ops_app.validation.tables import CaseTable, RunTable, SuiteTable
from ops_app.validation.tasks.data import DataJob, start_data
from ops_app.validation.tasks.retention import delete_suite
from ops_app.validation.tasks.runs import start_run

CASES_LISTED = 20
EXAMPLE = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes
first,rms_norm,"((8, 256), (256,))","('float16',)","((8, 256), (8, 1))","('float16', 'float32')",{}
"""


def suite_list(request: HttpRequest) -> HttpResponse:
    filters = SuiteFilters(request.GET, Suite.objects.all().in_use_first())
    context = {"filters": filters, "suggested": suggested_operators(preferred_chip(request))}
    table = SuiteTable(filters.qs, history.failing_by_suite())
    return render_list(request, "validation/suites.html", table, "suites", context, delete_suite)


@require_safe
def suite_detail(request: HttpRequest, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    filters = CaseFilters(request.GET, suite)
    table = CaseTable(filters.cases(), history.last_verdicts(suite))
    schedules = suite.schedules.all()
    obstacles = find_obstacles(schedules)
    context = {
        **suite_context(suite),
        "filters": filters,
        "form": RunForm(suite, initial=request.GET.dict(), auto_id="run_%s"),
        "has_kernel": has_kernel(suite.op),
        "golden": golden_script(suite.op),
        "schedules": [(each, obstacles.get(each)) for each in schedules],
        "runs": suite.runs.all().listed()[:5],
    }
    return render_list(request, "validation/suite.html", table, suite.name, context)


def suite_context(suite: Suite) -> dict[str, object]:
    """What the heading of each of a suite's pages shows."""
    return {"suite": suite, "operator": find_entry(suite.op)}


@require_safe
def suite_history(request: HttpRequest, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    tracks = history.latest_of_each_track(suite)
    latest = history.pick_track(tracks, *(request.GET.get(field, "") for field in TRACK_FIELDS))
    context = {**suite_context(suite), "tracks": tracks, "latest": latest}
    if latest:
        past = history.history_of(latest, CASES_LISTED)
        times = charts.times(past.runs, history.candidate_times(past.runs, charts.CASES_TIMED))
        context |= {"history": past, "trend": charts.trend(past.runs), "times": times}
    runs = latest.track if latest else suite.runs.all()
    table = RunTable(runs.listed(), exclude=["suite"])
    return render_list(request, "validation/history.html", table, suite.name, context)


@engineers_only
def edit_suite(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    suite = Suite() if pk is None else get_object_or_404(Suite, pk=pk)
    cases = export_cases(suite) if suite.pk and request.method != "POST" else EXAMPLE
    initial = {"name": suite.name, "cases": cases, "revision": suite.revision}
    form = SuiteForm(posted(request), initial=initial)
    if form.is_valid():
        with showing_errors(form):
            return redirect(save_suite(suite, **form.cleaned_data))
    return render(request, "validation/edit_suite.html", {"suite": suite, "form": form})


@require_POST
def generate(request: HttpRequest) -> HttpResponse:
    """Also starts a simulation, if the operator has a kernel."""
    operator, chip, release = (request.POST.get(key, "") for key in ("operator", "chip", "release"))
    try:
        suite = generate_suite(operator, chip or preferred_chip(request), release)
    except InputError as error:
        messages.error(request, phrase(error))
        return redirect("validation:suites")
    if has_kernel(suite.op):
        return redirect(start_run(suite, signed_in_user(request), SIMULATION))
    return redirect(suite)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    delete_suite(suite)
    messages.success(request, _("Deleted %s.") % suite)
    return redirect("validation:suites")


@require_safe
def export(request: HttpRequest, pk: int) -> HttpResponse:
    return exports.download_cases(pk)


@require_POST
def prepare_data(request: HttpRequest, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    return redirect(start_data(suite, signed_in_user(request), request.POST.get("case", "")).url)


@require_safe
def data(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=DataJob.name)
    context = {
        "job": job,
        "suite": get_object_or_404(Suite, pk=job.params["suite"]),
        "left_out": [Problem.from_stored(each) for each in job.result.get("left_out", [])],
    }
    return render(request, "validation/data.html", context)


@require_safe
def download_data(request: HttpRequest, pk: int) -> FileResponse:
    return exports.download_data(get_object_or_404(Job, pk=pk, kind=DataJob.name))
