from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.ui.downloads import download
from tiling_app import studies, tasks
from tiling_app.api.schemas import ChoiceOut
from tiling_app.api.studies import StudyOut, TargetIn, matching
from tiling_app.engine.studies.answers import DEFAULT_TILINGS, MAX_TILINGS
from tiling_app.engine.studies.exports import CONTENT_TYPES
from tiling_app.engine.studies.overview import Overview
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.models import Selection, Sweep

router = Router()

_FILE = {"schema": {"type": "string", "format": "binary"}}
EXPORTED = {"responses": {200: {"content": dict.fromkeys(CONTENT_TYPES.values(), _FILE)}}}


class SweepIn(TargetIn):
    shape: dict[str, int | list[int] | str] = Field(
        {}, description='A size, a list, or text such as "16..8192 step 16", by axis.'
    )
    csv: str = Field("", description="Shapes, with a column for each axis that `shape` lacks.")


class SweepOut(StudyOut):
    count: int


class SummedSweepOut(SweepOut):
    statuses: dict[str, int] | None = Field(description="How many shapes have each status.")

    @staticmethod
    def resolve_statuses(sweep: Sweep) -> dict[str, int] | None:
        return studies.overview_of(sweep).statuses if sweep.job.succeeded else None


class StretchOut(Schema):
    """Neighbouring shapes that have one tiling, or that all have none."""

    axis: str
    first: int
    last: int
    shapes: int
    other_axes: dict[str, int]
    tiling: dict[str, int]
    worst_loss: float
    problem: str


def _stretches(swept: Overview) -> list[dict[str, object]]:
    return [
        {
            "axis": swept.main_name,
            "first": stretch.first,
            "last": stretch.last,
            "shapes": stretch.length,
            "other_axes": swept.others_of(stretch.others),
            "tiling": dict(zip(swept.searched_names, stretch.tiling, strict=False)),
            "worst_loss": stretch.worst_loss,
            "problem": str(stretch.end.problem),
        }
        for stretch in swept.stretches
    ]


class SelectionIn(Schema):
    most: int = Field(DEFAULT_TILINGS, ge=1, le=MAX_TILINGS)


class SelectionOut(StudyOut):
    sweep_id: int
    most: int
    choices: list[ChoiceOut] | None

    @staticmethod
    def resolve_choices(row: Selection) -> object:
        return row.choices if row.job.succeeded else None


@router.post("/models/{slug:pk}/sweeps", response={202: SweepOut})
def create_sweep(request: HttpRequest, pk: str, body: SweepIn) -> Status[Sweep]:
    sizes = {
        name: ", ".join(map(str, each)) if isinstance(each, list) else str(each)
        for name, each in body.shape.items()
    }
    sheet = Sheet(body.csv, "csv") if body.csv else None
    return Status(202, tasks.start_sweep(*body.resolved(pk), sizes, sheet, signed_in_user(request)))


@router.get("/sweeps", response=list[SweepOut])
@paginate
def list_sweeps(request: HttpRequest, q: str = "", model: int | None = None) -> QuerySet[Sweep]:
    return matching(Sweep.objects.all(), q, model)


@router.get("/sweeps/{int:pk}", response=SummedSweepOut)
def get_sweep(request: HttpRequest, pk: int) -> Sweep:
    return get_object_or_404(Sweep.objects.defer("shapes"), pk=pk)


@router.get("/sweeps/{int:pk}/changes", response=list[StretchOut])
@paginate
def list_sweep_changes(request: HttpRequest, pk: int) -> list[dict[str, object]]:
    """Each stretch of shapes that has one best tiling."""
    return _stretches(studies.overview_of(get_sweep(request, pk)))


@router.get("/sweeps/{int:pk}/export", openapi_extra=EXPORTED)
def export_sweep(request: HttpRequest, pk: int, format: str = "json") -> HttpResponse:
    """Every shape's tiling, as json, csv, h for a C++ header, or py for a Python module."""
    return download(*studies.export_sweep(get_sweep(request, pk), format))


@router.post("/sweeps/{int:pk}/selections", response={202: SelectionOut})
def create_selection(request: HttpRequest, pk: int, body: SelectionIn) -> Status[Selection]:
    """For each k up to `most`, the k tilings with the least worst-case loss."""
    sweep = get_sweep(request, pk)
    return Status(202, tasks.start_selection(sweep, body.most, signed_in_user(request)))


@router.get("/sweeps/{int:pk}/selections", response=list[SelectionOut])
@paginate
def list_selections(request: HttpRequest, pk: int) -> QuerySet[Selection]:
    return get_sweep(request, pk).selections.select_related(
        "version__cost_model", "job__created_by"
    )


@router.get("/selections/{int:pk}", response=SelectionOut)
def get_selection(request: HttpRequest, pk: int) -> Selection:
    return get_object_or_404(Selection, pk=pk)


@router.get("/selections/{int:pk}/changes", response=list[StretchOut])
@paginate
def list_selection_changes(
    request: HttpRequest, pk: int, k: int | None = None
) -> list[dict[str, object]]:
    """Which of k tilings serves which shapes."""
    selection = get_selection(request, pk)
    return _stretches(studies.overview_of(selection.sweep, selection.choice(k)))


@router.get("/selections/{int:pk}/export", openapi_extra=EXPORTED)
def export_selection(
    request: HttpRequest, pk: int, k: int | None = None, format: str = "json"
) -> HttpResponse:
    """As for a sweep, with each shape served by one of k tilings."""
    selection = get_selection(request, pk)
    return download(*studies.export_sweep(selection.sweep, format, selection.choice(k)))


@router.delete("/sweeps/{int:pk}", response={204: None})
def delete_sweep(request: HttpRequest, pk: int) -> None:
    """With its selections."""
    studies.delete_study(get_object_or_404(Sweep, pk=pk))


@router.delete("/selections/{int:pk}", response={204: None})
def delete_selection(request: HttpRequest, pk: int) -> None:
    studies.delete_study(get_object_or_404(Selection, pk=pk))
