from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import filtered, validated
from dashboard.jobs.models import Job
from dashboard.jobs.schemas import JobOut
from ops_app.validation import exports, suites
from ops_app.validation.api.common import file_of
from ops_app.validation.api.schemas import CaseOut, CoverageOut, SuiteIn, SuiteOut
from ops_app.validation.coverage import ColumnCoverage, coverage
from ops_app.validation.engine.case_files import from_cells
from ops_app.validation.filters import CaseFilters, SuiteFilters
from ops_app.validation.forms.suites import SuiteForm
from ops_app.validation.models import Suite, SuiteCase
from ops_app.validation.tasks import retention
from ops_app.validation.tasks.data import DataJob, start_data

router = Router()


@router.get("/suites", response=list[SuiteOut])
@paginate
def list_suites(
    request: HttpRequest,
    q: str = "",
    status: str = "",
    origin: str = "",
    has_reference: bool = False,
) -> QuerySet[Suite]:
    return filtered(SuiteFilters(request.GET, Suite.objects.all().in_use_first()))


@router.post("/suites", response={201: SuiteOut})
def add_suite(request: HttpRequest, body: SuiteIn) -> Status[Suite]:
    return Status(201, suites.save_suite(Suite(), **validated(SuiteForm(body.dict())).cleaned_data))


@router.post("/suites/generate", response=SuiteOut)
def generate_suite(
    request: HttpRequest, operator: Body[str], chip: Body[str] = "", release: Body[str] = ""
) -> Suite:
    """Edge cases for every column of the operator's dtype matrix."""
    return suites.generate_suite(operator, chip, release)


@router.get("/suites/{int:pk}", response=SuiteOut)
def get_suite(request: HttpRequest, pk: int) -> Suite:
    return get_object_or_404(Suite, pk=pk)


@router.put("/suites/{int:pk}", response=SuiteOut)
def replace_suite(request: HttpRequest, pk: int, body: SuiteIn) -> Suite:
    suite = get_object_or_404(Suite, pk=pk)
    return suites.save_suite(suite, **validated(SuiteForm(body.dict())).cleaned_data)


@router.delete("/suites/{int:pk}", response={204: None})
def delete_suite(request: HttpRequest, pk: int) -> None:
    retention.delete_suite(get_object_or_404(Suite, pk=pk))


@router.get("/suites/{int:pk}/cases.csv", openapi_extra=file_of("text/csv"))
def export_suite(request: HttpRequest, pk: int) -> HttpResponse:
    return exports.download_cases(pk)


@router.get("/suites/{int:pk}/cases", response=list[CaseOut])
@paginate
def list_cases(request: HttpRequest, pk: int, q: str = "", dtype: str = "") -> Iterable[SuiteCase]:
    filters = CaseFilters(request.GET, get_object_or_404(Suite, pk=pk))
    validated(filters.form)
    return filters.cases()


@router.post("/suites/{int:pk}/cases", response={201: CaseOut})
def add_case(request: HttpRequest, pk: int, cells: Body[dict[str, str]]) -> Status[SuiteCase]:
    """The body is one row of a case file, by column."""
    return Status(201, suites.save_case(get_object_or_404(Suite, pk=pk), from_cells(cells)))


@router.get("/suites/{int:pk}/cases/{case_key}", response=CaseOut)
def get_case(request: HttpRequest, pk: int, case_key: str) -> SuiteCase:
    """`case_key` is the case's id or its name."""
    return suites.case_or_404(pk, case_key)


@router.patch("/suites/{int:pk}/cases/{case_key}", response=CaseOut)
def edit_case(
    request: HttpRequest, pk: int, case_key: str, cells: Body[dict[str, str]]
) -> SuiteCase:
    row = suites.case_or_404(pk, case_key)
    return suites.save_case(row.suite, from_cells(row.cells | cells), row)


@router.delete("/suites/{int:pk}/cases/{case_key}", response={204: None})
def delete_case(request: HttpRequest, pk: int, case_key: str) -> None:
    suites.delete_case(suites.case_or_404(pk, case_key))


@router.post("/suites/{int:pk}/data", response={202: JobOut})
def prepare_data(request: HttpRequest, pk: int, case: str = "") -> Status[Job]:
    """Inputs and goldens. When the job has succeeded, get `/validation/data/{job id}`."""
    suite = get_object_or_404(Suite, pk=pk)
    return Status(202, start_data(suite, signed_in_user(request), case))


@router.get("/data/{int:pk}", openapi_extra=file_of("application/zip"))
def download_data(request: HttpRequest, pk: int) -> FileResponse:
    return exports.download_data(get_object_or_404(Job, pk=pk, kind=DataJob.name))


@router.get("/coverage/{operator}", response=list[CoverageOut])
def get_coverage(
    request: HttpRequest, operator: str, chip: str = "", release: str = ""
) -> list[ColumnCoverage]:
    """For each column of the operator's dtype matrix, its cases and their current verdict."""
    entry, soc, _operator, matrix = suites.find_matrix(operator, chip, release)
    return coverage(entry.name, soc, matrix.columns)
