from typing import Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from dashboard import __version__
from rules_app.advisor.advice import Advice
from rules_app.advisor.engine.compare import compare_reports
from rules_app.advisor.engine.summary import Json, comparison_json, report_json, timeline_json
from rules_app.advisor.forms import AdviceForm
from rules_app.advisor.schemas import AdviceOut, AdviceQuery, TimelineOut, TraceComparisonOut
from traces_app.models import StoredTrace

router = Router(tags=["traces"])


@router.get("/traces/{int:pk}/advice", response=AdviceOut)
def get_advice(
    request: HttpRequest, pk: int, query: Query[AdviceQuery], by: Literal["host", "device"] = "host"
) -> Json:
    """As `opatlas advise --json`."""
    advice = AdviceForm(query.dict()).advice_on(get_object_or_404(StoredTrace, pk=pk))
    return report_json(advice.report, advice.notices, by == "device") | _inputs(advice)


@router.get("/traces/{int:pk}/timeline", response=TimelineOut)
def get_timeline(
    request: HttpRequest, pk: int, api: str, query: Query[AdviceQuery], match: int = 1
) -> Json:
    """The operators around one of an API's matches, which are numbered from 1."""
    advice = AdviceForm(query.dict()).advice_on(get_object_or_404(StoredTrace, pk=pk))
    return timeline_json(advice.timeline(api, match))


@router.get("/traces/{int:pk}/comparison", response=TraceComparisonOut)
def get_comparison(request: HttpRequest, pk: int, before: int, query: Query[AdviceQuery]) -> Json:
    """What changed from the trace `before` to this one."""
    traces = (get_object_or_404(StoredTrace, pk=each) for each in (before, pk))
    old, new = AdviceForm(query.dict()).advice_on_both(*traces)
    notices = [str(notice) for notice in (*old.report.notices, *new.report.notices, *new.notices)]
    comparison = comparison_json(compare_reports(old.report, new.report))
    return comparison | {"notices": notices} | _inputs(new)


def _inputs(advice: Advice) -> Json:
    return {"inputs": advice.inputs | {"opatlas": __version__}}
