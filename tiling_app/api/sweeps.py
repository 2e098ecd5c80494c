import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.ui.downloads import download
from tiling_app.api.schemas import Json, StudyOut, TargetIn, filtered
from tiling_app.engine.studies.exports import export, stretch_record
from tiling_app.engine.studies.selection import DEFAULT_TILINGS, MAX_TILINGS
from tiling_app.engine.studies.shapes import Sheet
from tiling_app.models import Selection, Sweep
from tiling_app.studies import selections
from tiling_app.studies.launching import with_context
from tiling_app.studies.sweeps import start_sweep, swept_of

router = Router()


class SweepIn(TargetIn):
    shape: dict[str, int | list[int] | str] = Field(
        {}, description='A size, a list, or text such as "16..8192 step 16", by axis.'
    )
    csv: str = Field("", description="Shapes, with a column for each axis that `shape` lacks.")


class SweepOut(StudyOut):
    count: int


class SelectionIn(Schema):
    most: int = Field(DEFAULT_TILINGS, ge=1, le=MAX_TILINGS)


class SelectionOut(StudyOut):
    sweep_id: int
    most: int
    choices: list[Json] | None = Field(description="A tiling's sizes are in the model's order.")

    @staticmethod
    def resolve_choices(row: Selection) -> object:
        return msgspec.to_builtins(selections.choices_of(row)) if row.job.succeeded else None


@router.post("/models/{int:pk}/sweeps", response={202: SweepOut})
def create_sweep(request: HttpRequest, pk: int, body: SweepIn) -> Status[Sweep]:
    sizes = {
        name: ", ".join(map(str, each)) if isinstance(each, list) else str(each)
        for name, each in body.shape.items()
    }
    sheet = Sheet(body.csv, "csv") if body.csv else None
    return Status(202, start_sweep(body.target(pk), sizes, sheet, signed_in_user(request)))


@router.get("/sweeps", response=list[SweepOut])
@paginate
def list_sweeps(request: HttpRequest, q: str = "", model: int | None = None) -> QuerySet[Sweep]:
    return filtered(Sweep.objects.defer("shapes"), q, model)


@router.get("/sweeps/{int:pk}", response=SweepOut)
def get_sweep(request: HttpRequest, pk: int) -> Sweep:
    return get_object_or_404(Sweep.objects.defer("shapes"), pk=pk)


@router.get("/sweeps/{int:pk}/changes", response=list[Json])
@paginate
def list_sweep_changes(request: HttpRequest, pk: int) -> list[Json]:
    """Each stretch of shapes that has one best tiling."""
    swept = swept_of(get_sweep(request, pk))
    return [stretch_record(swept, stretch) for stretch in swept.stretches]


@router.get("/sweeps/{int:pk}/export")
def export_sweep(request: HttpRequest, pk: int, format: str = "json") -> HttpResponse:
    """Every shape's tiling, as json, csv, or h for a C++ header."""
    sweep = get_sweep(request, pk)
    return download(*export(swept_of(sweep), sweep.provenance, format))


@router.post("/sweeps/{int:pk}/selections", response={202: SelectionOut})
def create_selection(request: HttpRequest, pk: int, body: SelectionIn) -> Status[Selection]:
    """For each k up to `most`, the k tilings with the least worst-case loss."""
    sweep = get_sweep(request, pk)
    return Status(202, selections.start_selection(sweep, body.most, signed_in_user(request)))


@router.get("/sweeps/{int:pk}/selections", response=list[SelectionOut])
@paginate
def list_selections(request: HttpRequest, pk: int) -> QuerySet[Selection]:
    return with_context(get_sweep(request, pk).selections.all())


@router.get("/selections/{int:pk}", response=SelectionOut)
def get_selection(request: HttpRequest, pk: int) -> Selection:
    return get_object_or_404(Selection, pk=pk)


@router.get("/selections/{int:pk}/export")
def export_selection(
    request: HttpRequest, pk: int, k: int | None = None, format: str = "json"
) -> HttpResponse:
    """As for a sweep, with each shape served by one of k tilings."""
    selection = get_selection(request, pk)
    choice = selections.choice_of(selection, k)
    return download(*export(*selections.served_by(selection, choice), format))
