from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dashboard.accounts.access import engineers_only, preferred_chip
from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.importing.forms import UploadForm
from dashboard.names import operator_key_of_api
from dashboard.ui.downloads import download_sheet
from dashboard.ui.forms import posted
from dashboard.ui.tables import render_list
from rules_app.advisor import charts
from rules_app.advisor.engine.compare import compare_reports
from rules_app.advisor.engine.report import Finding
from rules_app.advisor.engine.summary import SHEET_HEADERS, sheet_rows
from rules_app.advisor.filters import TraceFilters
from rules_app.advisor.forms import CompareForm, FindingForm, ReportForm, TraceForm
from rules_app.advisor.models import StoredTrace
from rules_app.advisor.tables import TraceTable


@require_safe
def traces(request: HttpRequest) -> HttpResponse:
    filters = TraceFilters(request.GET, StoredTrace.objects.select_related("created_by"))
    context = {"filters": filters, "upload": UploadForm()}
    return render_list(request, "advisor/traces.html", TraceTable(filters.qs), "traces", context)


@require_safe
def report(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    form = ReportForm(request.GET)
    context = {"trace": trace, "form": form, "chip": _chip(request, trace)}
    try:
        advice = form.advice_on(trace)
    except InputError as error:
        return render(request, "advisor/report.html", context | {"error": error}, status=422)
    form.show_defaults(advice)
    if report := advice.analysis.report:
        if request.GET.get("export") == "csv":
            return download_sheet(SHEET_HEADERS, sheet_rows(report), f"{trace.name}-advice")
        findings = report.ranked(by_device=form.cleaned_data["by"] == "device")
        context |= {"findings": findings, "apis": _with_operators(findings)}
    return render(request, "advisor/report.html", context | {"advice": advice, "report": report})


@require_safe
def finding(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    form = FindingForm(request.GET)
    advice = form.advice_on(trace)
    report = advice.analysis.report
    if report is None:
        return redirect(advice.permalink)
    found = report.finding(form.cleaned_data["api"])
    if found is None:
        message = _("%(api)s has no match under these rules and versions.")
        messages.info(request, message % {"api": form.cleaned_data["api"]})
        return redirect(advice.permalink)
    timeline = advice.timeline(found.api, form.cleaned_data["match"] or found.costliest_match)
    context = {
        "trace": trace,
        "advice": advice,
        "report": report,
        "finding": found,
        "apis": _with_operators([found]),
        # As pairs, since a template would take a key named "items" for the method.
        "patterns": list(found.patterns.items()),
        "ranks": list(found.per_rank.items()),
        "chip": _chip(request, trace),
        "timeline": timeline,
        "timeline_chart": charts.timeline_chart(timeline),
        "steps_chart": report.steps and charts.steps_chart(report, found),
    }
    return render(request, "advisor/finding.html", context)


@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    is_asked = request.GET.get("before") and request.GET.get("after")
    form = CompareForm(request.GET if is_asked else None, initial=request.GET.dict())
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        before, after = form.advice_on_both(form.cleaned_data["before"], form.cleaned_data["after"])
        form.show_defaults(after)
        context |= {"before": before, "after": after, "both": (before, after)}
        if before.analysis.report and after.analysis.report:
            comparison = compare_reports(before.analysis.report, after.analysis.report)
            context |= {"comparison": comparison, "chart": charts.comparison_chart(comparison)}
    return render(request, "advisor/compare.html", context)


@engineers_only
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    form = TraceForm(posted(request), instance=get_object_or_404(StoredTrace, pk=pk))
    if form.is_valid():
        return redirect(form.save())
    return render(request, "advisor/edit.html", {"form": form, "trace": form.instance})


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    trace = get_object_or_404(StoredTrace, pk=pk)
    trace.delete()
    messages.success(request, _("%(name)s is deleted.") % {"name": trace.name})
    return redirect("advisor:traces")


def _with_operators(findings: list[Finding]) -> list[str]:
    return [found.api for found in findings if operator_key_of_api(found.api)]


def _chip(request: HttpRequest, trace: StoredTrace) -> str:
    """The one asked for, else the one that the trace ran on, else the reader's own."""
    return soc_name(request.GET.get("chip") or trace.chip or preferred_chip(request))
