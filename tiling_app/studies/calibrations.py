import msgspec
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.progress import Progress
from tiling_app import library
from tiling_app.engine.studies.answers import Fit
from tiling_app.engine.studies.measurements import Measurement, read_measurements
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.models import Calibration, ModelVersion
from tiling_app.studies.launching import as_text, launch
from tiling_app.studies.rows import require_result

FEW_ROWS = 1000


class CalibrationJob(JobKind[Fit]):
    name = "tiling.calibration"
    label = _("Calibration")

    def run(self, job: Job, progress: Progress) -> Fit:
        from tiling_app.engine.studies.calibration import calibrate

        calibration = Calibration.objects.get(job=job)
        rows = measurements_of(calibration)
        return calibrate(calibration.version.model, rows, calibration.seed, progress)

    def save(self, job: Job, result: Fit) -> None:
        Calibration.objects.filter(job=job).update(result=as_text(result))


def start_calibration(version: ModelVersion, sheet: Sheet, seed: int, user: User) -> Calibration:
    rows = read_measurements(version.model, sheet)
    calibration = Calibration(
        version=version, subject=sheet.file, measurements=as_text(rows), seed=seed
    )
    return launch(calibration, CalibrationJob, user, SHORT if len(rows) <= FEW_ROWS else LONG)


def measurements_of(calibration: Calibration) -> list[Measurement]:
    return msgspec.json.decode(calibration.measurements, type=list[Measurement])


def fit_of(calibration: Calibration) -> Fit:
    require_result(calibration)
    return msgspec.json.decode(calibration.result, type=Fit)


@transaction.atomic
def save_as_version(pk: int, user: User) -> ModelVersion:
    """Saving twice makes one version."""
    calibration = get_object_or_404(Calibration.objects.select_for_update(), pk=pk)
    if calibration.saved_as is None:
        draft = library.typed_draft(fit_of(calibration).definition)
        note = f"v{calibration.version.number} calibrated on {calibration.subject}"
        calibration.saved_as = library.add_version(draft, note, user)
        calibration.save(update_fields=["saved_as"])
    return calibration.saved_as
