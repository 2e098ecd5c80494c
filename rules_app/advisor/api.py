from typing import Any, Literal

from django.db.models import QuerySet
from django.forms import model_to_dict
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from ninja.pagination import paginate

from dashboard.api.forms import filtered, validated
from dashboard.jobs.schemas import JobOut
from rules_app.advisor.analyses import Advice
from rules_app.advisor.engine.compare import compare_reports
from rules_app.advisor.engine.summary import comparison_json, report_json, timeline_json
from rules_app.advisor.filters import TraceFilters
from rules_app.advisor.forms import AdviceForm, TraceForm
from rules_app.advisor.models import StoredTrace
from rules_app.advisor.schemas import AdviceQuery, TraceChange, TraceOut
from rules_app.engine.reports import Json

router = Router(tags=["traces"])

RESULT_OR_JOB = {200: dict[str, Any], 202: JobOut}


@router.get("/traces", response=list[TraceOut])
@paginate
def list_traces(request: HttpRequest, q: str = "") -> QuerySet[StoredTrace]:
    """To add one, post its files to /imports."""
    return filtered(TraceFilters({"q": q}, StoredTrace.objects.select_related("created_by")))


@router.get("/traces/{int:pk}", response=TraceOut)
def get_trace(request: HttpRequest, pk: int) -> StoredTrace:
    return get_object_or_404(StoredTrace, pk=pk)


@router.patch("/traces/{int:pk}", response=TraceOut)
def change_trace(request: HttpRequest, pk: int, change: TraceChange) -> StoredTrace:
    trace = get_trace(request, pk)
    values = model_to_dict(trace) | change.dict(exclude_unset=True)
    return validated(TraceForm(values, instance=trace)).save()


@router.delete("/traces/{int:pk}", response={204: None})
def delete_trace(request: HttpRequest, pk: int) -> None:
    get_trace(request, pk).delete()


@router.get("/traces/{int:pk}/advice", response=RESULT_OR_JOB)
def get_advice(
    request: HttpRequest, pk: int, query: Query[AdviceQuery], by: Literal["host", "device"] = "host"
) -> Status[object]:
    """As `opatlas advise --json`. A large trace answers 202 with a job: ask again once it ends."""
    advice = AdviceForm(query.dict()).advice_on(get_trace(request, pk))
    if report := advice.analysis.report:
        answer = report_json(report, advice.notices, by_device=by == "device")
        return Status(200, answer | _inputs(advice))
    return Status(202, advice.analysis.job)


@router.get("/traces/{int:pk}/timeline", response=dict[str, Any])
def get_timeline(
    request: HttpRequest, pk: int, api: str, query: Query[AdviceQuery], match: int = 1
) -> Json:
    """The operators around one of an API's matches, which are numbered from 1."""
    advice = AdviceForm(query.dict()).advice_on(get_trace(request, pk))
    return timeline_json(advice.timeline(api, match))


@router.get("/traces/{int:pk}/comparison", response=RESULT_OR_JOB)
def get_comparison(
    request: HttpRequest, pk: int, before: int, query: Query[AdviceQuery]
) -> Status[object]:
    """What changed from the trace `before` to this one."""
    traces = get_trace(request, before), get_trace(request, pk)
    earlier, later = AdviceForm(query.dict()).advice_on_both(*traces)
    old, new = earlier.analysis.report, later.analysis.report
    if old and new:
        return Status(200, comparison_json(compare_reports(old, new)) | _inputs(later))
    return Status(202, (later if old else earlier).analysis.job)


def _inputs(advice: Advice) -> Json:
    return {"inputs": advice.inputs | {"opatlas": advice.analysis.opatlas_version}}
