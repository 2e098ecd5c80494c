"""Listing and deleting studies, and reading their results.

Here and in `tasks`, the engine's numerical modules are imported where they are called, so that
the web process starts without NumPy.
"""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from dashboard.accounts.models import User
from dashboard.caching import cached
from dashboard.files.problems import InputError
from dashboard.jobs.models import Job
from tiling_app import library
from tiling_app.engine.chips import find_chip
from tiling_app.engine.library.headroom import NO_KERNELS, Headroom, headroom
from tiling_app.engine.solution import Evaluation
from tiling_app.engine.studies.answers import Choice, Landscape
from tiling_app.engine.studies.exports import Export, Exporter
from tiling_app.engine.studies.overview import Overview, overview
from tiling_app.engine.studies.sweep import Point, Swept
from tiling_app.models import Calibration, CostModel, ModelVersion, Selection, Solve, Study, Sweep
from traces_app.models import StoredTrace

S = TypeVar("S", bound=Study)

RECENT = 5
LARGE_FIELDS = {"result", "shapes", "measurements"}


def with_context(studies: QuerySet[S]) -> QuerySet[S]:
    """Joins all that a page says of each study. Large fields load only when they are used."""
    large = [field.name for field in studies.model._meta.fields if field.name in LARGE_FIELDS]
    joined = studies.select_related("version__cost_model", "job__created_by")
    return joined.defer("version__source", "version__definition", *large)


def recent(studies: QuerySet[S]) -> QuerySet[S]:
    """Picks the keys first, so that the database joins and sorts only a few rows."""
    return with_context(studies.filter(pk__in=list(studies.values_list("pk", flat=True)[:RECENT])))


def of_model(kind: type[S], version: ModelVersion) -> QuerySet[S]:
    """The studies of every version of its model."""
    return kind._default_manager.filter(version__cost_model=version.cost_model.pk)


def delete_study(study: Study) -> None:
    selections = study.selections.values_list("job", flat=True) if isinstance(study, Sweep) else []
    _delete(study, [study.job_id, *selections])


def delete_model(cost_model: CostModel) -> None:
    """With its versions and studies."""
    kinds = (Solve, Sweep, Selection, Calibration)
    studies = (kind.objects.filter(version__cost_model=cost_model) for kind in kinds)
    _delete(cost_model, [job for each in studies for job in each.values_list("job", flat=True)])


@transaction.atomic
def _delete(row: Study | CostModel, jobs: list[int]) -> None:
    """Deleting a job's row also stops the worker that is running it."""
    row.delete()
    Job.objects.filter(pk__in=jobs).delete()


def landscape_of(solve: Solve, x: str, y: str) -> Landscape:
    from tiling_app.engine.studies.landscape import landscape

    return landscape(solve.version.model, solve.explanation.solution, x, y)


def try_tiling(solve: Solve, tiling: Mapping[str, int]) -> Evaluation:
    from tiling_app.engine.evaluation import evaluate

    return evaluate(solve.version.model, solve.shape, solve.limits, tiling)


def swept_of(sweep: Sweep, choice: Choice | None = None) -> Swept:
    """Each shape with its best tiling, or with the best of a choice's tilings."""
    sweep.require_result()
    parts = sweep.parts.values_list("points", flat=True)
    points = [point for part in parts for point in msgspec.json.decode(part, type=list[Point])]
    swept = Swept(sweep.version.model, sweep.limits, points)
    if choice is None:
        return swept
    from tiling_app.engine.studies.selection import served

    return served(swept, choice)


def overview_of(sweep: Sweep, choice: Choice | None = None) -> Overview:
    return cached(("sweep", *_identity(sweep, choice)), lambda: overview(swept_of(sweep, choice)))


def _identity(sweep: Sweep, choice: Choice | None) -> tuple[object, ...]:
    """A finished sweep never changes. The time is in it because a restore can reuse an id."""
    return sweep.pk, sweep.job.ended_at, sweep.version.digest, choice and choice.tilings


def export_sweep(sweep: Sweep, suffix: str, choice: Choice | None = None) -> Export:
    def write() -> Export:
        if choice is None:
            return Exporter(swept_of(sweep), sweep.provenance).export(suffix)
        provenance = sweep.provenance | choice.summary
        served = swept_of(sweep, choice)
        return Exporter(served, provenance, swept_of(sweep), choice.count).export(suffix)

    return cached(("export", *_identity(sweep, choice), choice and choice.count, suffix), write)


def headroom_of(trace: StoredTrace, chip_name: str) -> Headroom:
    if not trace.kernel_count:
        raise InputError(NO_KERNELS, trace.name)
    chip = find_chip(chip_name, library.known_chips())
    return cached(("headroom", trace.digest, chip), lambda: headroom(trace.kernels(), chip))


@transaction.atomic
def save_fit(pk: int, user: User, latest: int | str | None = None) -> ModelVersion:
    """Saving twice makes one version. Naming the `latest` agrees to drop the changes up to it."""
    calibration = get_object_or_404(Calibration.objects.select_for_update(), pk=pk)
    if calibration.saved_as is None:
        fit, version = calibration.fit, calibration.version
        if fit.objection:
            raise InputError(fit.objection)
        base = library.find_version(version.cost_model_id, latest or version.number)
        note = f"v{version.number} calibrated on {calibration.subject}"
        is_built_in = version.cost_model.built_in
        text = library.as_own_copy(fit.definition) if is_built_in else fit.definition
        calibration.saved_as = library.save_typed(text, note, user, base)
        calibration.save(update_fields=["saved_as"])
    return calibration.saved_as
