from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dashboard.files.problems import InputError
from dashboard.names import operator_key_of_api
from dashboard.ui.downloads import download_sheet
from dashboard.ui.forms import showing_errors
from rules_app.advisor import charts
from rules_app.advisor.engine.compare import compare_reports
from rules_app.advisor.engine.report import Finding
from rules_app.advisor.engine.summary import SHEET_HEADERS, sheet_rows
from rules_app.advisor.forms import CompareForm, FindingForm, ReportForm
from traces_app.models import StoredTrace
from traces_app.pages import chosen_chip, loads_later, trace_page


@trace_page
def report(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    form = ReportForm(request.GET)
    context = {"trace": trace, "form": form, "chip": chosen_chip(request, trace)}
    try:
        advice = form.advice_on(trace, chosen_chip(request, trace))
    except InputError as error:
        return render(request, "advisor/report.html", context | {"error": error}, status=422)
    form.show_defaults(advice)
    report = advice.report
    if request.GET.get("export") == "csv":
        return download_sheet(SHEET_HEADERS, sheet_rows(report), f"{trace.name}-advice")
    findings = report.ranked(by_device=form.cleaned_data["by"] == "device")
    context |= {"advice": advice, "report": report, "findings": findings}
    return render(request, "advisor/report.html", context | {"apis": _with_operators(findings)})


@trace_page
def finding(request: HttpRequest, trace: StoredTrace) -> HttpResponse:
    form = FindingForm(request.GET)
    advice = form.advice_on(trace, chosen_chip(request, trace))
    report = advice.report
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
        # As pairs: in a template, `patterns.items` would find a pattern named "items".
        "patterns": list(found.patterns.items()),
        "ranks": list(found.per_rank.items()),
        "chip": chosen_chip(request, trace),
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
        traces = form.cleaned_data["before"], form.cleaned_data["after"]
        if loads_later(request, *traces):
            return render(request, "advisor/compare.html", context | {"is_loading": True})
        with showing_errors(form):
            before, after = form.advice_on_both(*traces)
            form.show_defaults(after)
            comparison = compare_reports(before.report, after.report)
            context |= {"before": before, "after": after, "both": (before, after)}
            context |= {"comparison": comparison, "chart": charts.comparison_chart(comparison)}
    return render(request, "advisor/compare.html", context)


def _with_operators(findings: list[Finding]) -> list[str]:
    return [found.api for found in findings if operator_key_of_api(found.api)]
