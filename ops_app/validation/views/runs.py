from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import engineers_only, signed_in_user
from dashboard.files.problems import InputError
from dashboard.ui.formats import phrase
from dashboard.ui.forms import posted
from dashboard.ui.tables import render_list
from ops_app.validation import charts, exports
from ops_app.validation.engine.results import OutputResult
from ops_app.validation.filters import ResultFilters, RunFilters
from ops_app.validation.forms.runs import RunForm
from ops_app.validation.models import Result, Run, Suite
from ops_app.validation.tables import ResultTable, RunTable
from ops_app.validation.tasks.retention import KEEP_TENSORS, delete_run
from ops_app.validation.tasks.runs import start_run

FAILURES_ON_TOP = 3


def run_list(request: HttpRequest) -> HttpResponse:
    filters = RunFilters(request.GET, Run.objects.all().listed())
    table = RunTable(filters.qs)
    return render_list(
        request, "validation/runs.html", table, "runs", {"filters": filters}, delete_run
    )


@engineers_only
def start(request: HttpRequest, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    form = RunForm(suite, posted(request), request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        return redirect(start_run(suite, signed_in_user(request), **form.cleaned_data))
    return render(request, "validation/start.html", {"suite": suite, "form": form})


@require_safe
def run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("suite", "job__created_by"), pk=pk)
    results = run.results.all().failures_first()
    filters = ResultFilters(request.GET, results.listed())
    plotted = list(run.results.all().worst_first().summaries()[: charts.MAX_POINTS])
    names = list(run.results.values_list("name", flat=True)[:2])
    context = {
        "run": run,
        "only_case": names[0] if len(names) == 1 else "",
        "filters": filters,
        "chart": charts.errors_by_case(plotted),
        "plotted": len(plotted) if len(plotted) == charts.MAX_POINTS else None,
        "failures": results.failing().listed().select_related("failing_since")[:FAILURES_ON_TOP],
        "more_failures": max(results.failing().count() - FAILURES_ON_TOP, 0),
        "previous": run.track.filter(pk__lt=pk).first(),
        "next": run.track.filter(pk__gt=pk).last(),
    }
    table = ResultTable(filters.qs)
    return render_list(request, "validation/run.html", table, run.file_stem, context)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    try:
        delete_run(run)
    except InputError as error:
        messages.error(request, phrase(error))
        return redirect(run)
    return redirect(run.history_url)


@require_safe
def junit(request: HttpRequest, pk: int) -> HttpResponse:
    return exports.download_junit(pk)


@require_safe
def result_detail(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    results = Result.objects.select_related("run__suite", "run__job")
    result = get_object_or_404(results, run=pk, position=position)
    outcome = result.outcome
    output = _chosen_output(outcome.outputs, request.GET.get("output"))
    failures = result.run.results.all().failing().summaries()
    context = {
        "result": result,
        "run": result.run,
        "outcome": outcome,
        "output": output,
        "case_row": result.run.suite.cases.filter(name=result.name).first(),
        "next_failure": failures.filter(position__gt=position).first(),
        "milestones": _milestones(result),
        "days_kept": KEEP_TENSORS.days,
    }
    if diagnosis := output and output.diagnosis:
        context |= {
            "worst": [each for each in diagnosis.worst if each.wrong or not diagnosis.wrong],
            "heatmap": charts.heatmap(diagnosis),
            "errors": charts.histogram(diagnosis.error_histogram, _("Relative error")),
            "ulps": charts.histogram(diagnosis.ulp_histogram, _("Distance in ULP")),
        }
    return render(request, "validation/result.html", context)


@require_safe
def tensors(request: HttpRequest, pk: int, position: int) -> FileResponse:
    return exports.download_tensors(pk, position)


def _chosen_output(outputs: list[OutputResult], index: str | None) -> OutputResult | None:
    def rank(output: OutputResult) -> tuple[bool, bool, bool]:
        return str(output.index) != index, output.status != "failed", output.status == "skipped"

    return min(outputs, key=rank, default=None)


def _milestones(result: Result) -> dict[str, Result | None]:
    """This case's results in its first bad run and its last good run."""
    runs = {"first_bad": result.failing_since_id, "last_good": result.last_passed_id}
    same = Result.objects.filter(name=result.name, run__in=runs.values()).select_related("run")
    by_run = {each.run_id: each for each in same.defer("detail")}
    return {name: by_run.get(run or 0) for name, run in runs.items()}
