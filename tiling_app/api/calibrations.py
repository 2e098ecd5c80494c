from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from msgspec.structs import asdict
from ninja import Field, File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import validated
from dashboard.phrases import in_english
from tiling_app import studies, tasks
from tiling_app.api.cost_models import WholeModelOut
from tiling_app.api.schemas import FitOut
from tiling_app.api.studies import StudyOut, matching
from tiling_app.forms import CalibrationForm
from tiling_app.library import find_version
from tiling_app.models import Calibration, ModelVersion

router = Router()


class CalibrationOut(StudyOut):
    seed: int
    saved_as_version: int | None

    @staticmethod
    def resolve_saved_as_version(row: Calibration) -> int | None:
        return row.saved_as.number if row.saved_as else None


class FittedCalibrationOut(CalibrationOut):
    fit: FitOut | None
    measured: list[float] = Field(description="The times, in the order of the fit's `predicted`.")

    @staticmethod
    def resolve_measured(row: Calibration) -> list[float]:
        return [each.time for each in row.rows]

    @staticmethod
    def resolve_fit(row: Calibration) -> object:
        fit = row.fit if row.job.succeeded else None
        return fit and in_english(asdict(fit) | {"objection": fit.objection})


@router.post("/models/{slug:pk}/calibrations", response={202: CalibrationOut})
def create_calibration(
    request: HttpRequest,
    pk: str,
    sheet: File[UploadedFile],
    seed: Form[int] = 0,
    chip: Form[str] = "",
    time_scale: Form[float | None] = None,
    version: int | None = None,
) -> Status[Calibration]:
    """The CSV has a column for each axis, and one of times, such as time_us or cycles."""
    fields = {"seed": seed, "chip": chip, "time_scale": time_scale}
    asked = validated(CalibrationForm(fields, request.FILES)).cleaned_data
    user = signed_in_user(request)
    return Status(202, tasks.start_calibration(find_version(pk, version), user, **asked))


@router.get("/calibrations", response=list[CalibrationOut])
@paginate
def list_calibrations(
    request: HttpRequest, q: str = "", model: int | None = None
) -> QuerySet[Calibration]:
    return matching(Calibration.objects.select_related("saved_as"), q, model)


@router.get("/calibrations/{int:pk}", response=FittedCalibrationOut)
def get_calibration(request: HttpRequest, pk: int) -> Calibration:
    return get_object_or_404(Calibration, pk=pk)


@router.post("/calibrations/{int:pk}/save", response={201: WholeModelOut})
def save_calibration(
    request: HttpRequest, pk: int, latest: int | None = None
) -> Status[ModelVersion]:
    """Makes it a new version. If the model has changed since, `latest` agrees to drop that."""
    return Status(201, studies.save_fit(pk, signed_in_user(request), latest))


@router.delete("/calibrations/{int:pk}", response={204: None})
def delete_calibration(request: HttpRequest, pk: int) -> None:
    """A version that was saved from it stays."""
    studies.delete_study(get_object_or_404(Calibration, pk=pk))
