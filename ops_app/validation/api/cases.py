from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.jobs.models import Job
from dashboard.jobs.schemas import JobOut
from ops_app.validation.api.schemas import SuiteOut
from ops_app.validation.models import Result, Suite
from ops_app.validation.tasks.shrinking import start_shrinking
from ops_app.validation.traced import OperatorSummary, suite_from_trace, summarise
from traces_app.models import StoredTrace

router = Router()


class TracedOperatorOut(Schema):
    name: str
    cases: int
    calls: int
    nanoseconds: int


class TraceSuiteIn(Schema):
    operators: list[str] = []


@router.get("/traces/{int:pk}/cases", response=list[TracedOperatorOut])
@paginate
def list_traced_operators(request: HttpRequest, pk: int) -> list[OperatorSummary]:
    """The kernels and calls whose shapes the trace has, each with its number of distinct cases."""
    return summarise(get_object_or_404(StoredTrace, pk=pk))


@router.post("/traces/{int:pk}/cases/suite", response=SuiteOut)
def make_suite_from_trace(request: HttpRequest, pk: int, body: TraceSuiteIn) -> Suite:
    """A case for each distinct call of the operators, or with none named, of all."""
    return suite_from_trace(get_object_or_404(StoredTrace, pk=pk), body.operators)


@router.post("/validation/runs/{int:pk}/cases/{int:position}/shrink", response={202: JobOut})
def shrink_case(request: HttpRequest, pk: int, position: int) -> Status[Job]:
    """Adds the smallest shapes that still fail to the suite. The job's result has the new case."""
    result = get_object_or_404(Result, run=pk, position=position)
    return Status(202, start_shrinking(result, signed_in_user(request)))
