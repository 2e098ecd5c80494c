from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import NonNegativeInt, PositiveInt

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import filtered, validated
from ops_app.validation import exports, history
from ops_app.validation.api.common import file_of, given
from ops_app.validation.api.schemas import HistoryOut, ResultDetail, ResultOut, RunOut
from ops_app.validation.filters import ResultFilters, RunFilters
from ops_app.validation.forms.runs import RunForm
from ops_app.validation.models import Result, Run, Suite
from ops_app.validation.tasks import retention
from ops_app.validation.tasks.runs import start_run

router = Router()


class RunIn(Schema):
    candidate: str
    chip: str = ""
    standard: str = ""
    note: str = ""
    case: str = ""
    only_uploaded: bool = False


@router.post("/suites/{int:pk}/runs", response={202: RunOut})
def add_run(
    request: HttpRequest,
    pk: int,
    body: Form[RunIn],
    uploads: File[list[UploadedFile] | None] = None,
) -> Status[Run]:
    """The candidate is `simulation`, `dumps` with `uploads`, or a registered command's name."""
    suite = get_object_or_404(Suite, pk=pk)
    form = validated(RunForm(suite, body.dict(), request.FILES))
    return Status(202, start_run(suite, signed_in_user(request), **form.cleaned_data))


@router.get("/suites/{int:pk}/history", response=HistoryOut)
def get_history(
    request: HttpRequest,
    pk: int,
    candidate: str = "",
    chip: str = "",
    standard: str = "",
    limit: PositiveInt | None = None,
    offset: NonNegativeInt = 0,
) -> history.History:
    """Of one candidate, chip and standard. By default a failing one, and a device's first.

    `limit` and `offset` page each of its three lists of cases, which are whole by default.
    """
    tracks = history.latest_of_each_track(get_object_or_404(Suite, pk=pk))
    if latest := history.pick_track(tracks, candidate, chip, standard):
        return history.history_of(latest, limit, offset)
    raise Http404


@router.get("/suites/{int:pk}/results", response=list[ResultOut])
@paginate
def list_suite_results(
    request: HttpRequest,
    pk: int,
    case: str | None = None,
    candidate: str | None = None,
    chip: str | None = None,
    current: bool = False,
    q: str = "",
    status: str = "",
    change: str = "",
    flaky: bool = False,
) -> QuerySet[Result]:
    """Across its runs, the newest first. `current` keeps only each case's last verdicts."""
    results = Result.objects.filter(run__suite=get_object_or_404(Suite, pk=pk)).listed()
    results = results.select_related("run").filter(
        **given(name=case, run__candidate=candidate, run__chip=chip)
    )
    results = results.current() if current else results
    return filtered(ResultFilters(request.GET, results.order_by("-run_id", "position")))


@router.get("/runs", response=list[RunOut])
@paginate
def list_runs(
    request: HttpRequest,
    suite: int | None = None,
    chip: str | None = None,
    q: str = "",
    status: str = "",
    candidate: str = "",
) -> QuerySet[Run]:
    runs = Run.objects.all().listed().filter(**given(suite=suite, chip=chip))
    return filtered(RunFilters(request.GET, runs))


@router.get("/runs/{int:pk}", response=RunOut)
def get_run(request: HttpRequest, pk: int) -> Run:
    return get_object_or_404(Run, pk=pk)


@router.delete("/runs/{int:pk}", response={204: None})
def delete_run(request: HttpRequest, pk: int) -> None:
    """Only the last run of its suite, candidate and chip, or one that has no verdict."""
    retention.delete_run(get_object_or_404(Run, pk=pk))


@router.get("/runs/{int:pk}/junit.xml", openapi_extra=file_of("application/xml"))
def get_junit(request: HttpRequest, pk: int) -> HttpResponse:
    return exports.download_junit(pk)


@router.get("/runs/{int:pk}/cases", response=list[ResultOut])
@paginate
def list_results(
    request: HttpRequest,
    pk: int,
    q: str = "",
    status: str = "",
    change: str = "",
    flaky: bool = False,
) -> QuerySet[Result]:
    results = get_object_or_404(Run, pk=pk).results.all().failures_first().listed()
    return filtered(ResultFilters(request.GET, results))


@router.get("/runs/{int:pk}/cases/{int:position}", response=ResultDetail)
def get_result(request: HttpRequest, pk: int, position: int) -> Result:
    return get_object_or_404(Result, run=pk, position=position)


@router.get(
    "/runs/{int:pk}/cases/{int:position}/tensors.zip", openapi_extra=file_of("application/zip")
)
def get_tensors(request: HttpRequest, pk: int, position: int) -> FileResponse:
    return exports.download_tensors(pk, position)
