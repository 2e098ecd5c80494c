import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import validated
from tiling_app.api.cost_models import WholeModelOut
from tiling_app.api.schemas import Json, StudyOut, matching
from tiling_app.forms.base import sheet_of
from tiling_app.forms.calibrations import CalibrationForm
from tiling_app.library import find_version
from tiling_app.models import Calibration, ModelVersion
from tiling_app.studies import calibrations
from tiling_app.studies.rows import delete_study

router = Router()


class CalibrationOut(StudyOut):
    seed: int
    saved_as_version: int | None

    @staticmethod
    def resolve_saved_as_version(row: Calibration) -> int | None:
        return row.saved_as.number if row.saved_as else None


class FittedCalibrationOut(CalibrationOut):
    fit: Json | None
    measured: list[float] = Field(description="The times, in the order of the fit's `predicted`.")

    @staticmethod
    def resolve_measured(row: Calibration) -> list[float]:
        return [each.time for each in calibrations.measurements_of(row)]

    @staticmethod
    def resolve_fit(row: Calibration) -> object:
        return msgspec.to_builtins(calibrations.fit_of(row)) if row.job.succeeded else None


@router.post("/models/{int:pk}/calibrations", response={202: CalibrationOut})
def create_calibration(
    request: HttpRequest,
    pk: int,
    sheet: File[UploadedFile],
    seed: Form[int] = 0,
    version: int | None = None,
) -> Status[Calibration]:
    """The CSV has a column for each axis, and one named time."""
    validated(CalibrationForm({"seed": seed}, request.FILES))
    asked, user = find_version(pk, version), signed_in_user(request)
    return Status(202, calibrations.start_calibration(asked, sheet_of(sheet), seed, user))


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
def save_calibration(request: HttpRequest, pk: int) -> Status[ModelVersion]:
    """Makes the fitted model a new version."""
    return Status(201, calibrations.save_as_version(pk, signed_in_user(request)))


@router.delete("/calibrations/{int:pk}", response={204: None})
def delete_calibration(request: HttpRequest, pk: int) -> None:
    """A version that was saved from it stays."""
    delete_study(get_object_or_404(Calibration, pk=pk))
