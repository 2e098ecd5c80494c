"""How each kind of study starts, and the job that answers it."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind, job_kinds
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.progress import Progress
from tiling_app.engine import inputs
from tiling_app.engine.chips import chips_to_compare, find_chip
from tiling_app.engine.inputs import Target
from tiling_app.engine.library.headroom import shapes_sheet
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.answers import Choice, Explanation, Fit, Split
from tiling_app.engine.studies.measurements import read_measurements
from tiling_app.engine.studies.shapes import Sizes, sweep_shapes
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.library import find_version, known_chips, stored
from tiling_app.models import Calibration, ModelVersion, Selection, Solve, Sweep, SweepPart
from tiling_app.studies import S, swept_of
from traces_app.models import StoredTrace

MAX_SUBJECT_LENGTH = 160
FEW_ROWS = 1000  # with more measurements or shapes than this, a job goes to the long queue


class SolveJob(JobKind[Explanation]):
    name = "tiling.solve"
    label = _("Tiling")

    def run(self, job: Job, progress: Progress) -> Explanation:
        from tiling_app.engine.studies.what_if import explain

        solve = Solve.objects.get(job=job)
        model, chips = solve.version.model, chips_to_compare(solve.chip, known_chips())
        return explain(model, solve.shape, solve.limits, chips, solve.time_limit, progress)

    def save(self, job: Job, result: Explanation) -> None:
        Solve.objects.filter(job=job).update(
            result=_as_json(result), status=result.solution.status, cost=result.solution.cost
        )


def start_solve(
    version: ModelVersion, target: Target, typed: Mapping[str, int | str], user: User
) -> Solve:
    from tiling_app.engine.ranges import search_ranges

    model = version.model
    shape = inputs.parse_shape(model, typed)
    whole = inputs.complete_shape(model, shape, target.limits)
    search_ranges(model, whole)  # refuses a bound that this shape makes impossible
    given = {inputs.axis_name(model.shape, name): size for name, size in shape.items()}
    subject = assignments({name: whole[name] for name in model.given_names})
    solve = Solve(version=version, **target._asdict(), shape=given, subject=subject)
    return _launch(solve, SolveJob, user, is_long=target.time_limit > inputs.DEFAULT_TIME_LIMIT)


class SweepJob(JobKind[Split]):
    """Only splits the shapes into parts, so it is short."""

    name = "tiling.sweep"
    label = _("Sweep")

    def run(self, job: Job, progress: Progress) -> Split:
        from tiling_app.engine.studies.splitting import seconds_per_shape, split

        sweep = Sweep.objects.get(job=job)
        model, shapes = sweep.version.model, msgspec.json.decode(sweep.shapes, type=list[Sizes])
        return split(shapes, seconds_per_shape(model, shapes, sweep.limits, sweep.time_limit))

    def save(self, job: Job, result: Split) -> None:
        queue = SHORT if result.is_quick else LONG  # a quick sweep never waits behind a long one
        user = job.created_by
        for first, shapes in result.parts.items():
            title = f"{job.title} [{first + 1}–{first + len(shapes)}]"
            params = {"first": first, "shapes": shapes}
            enqueue(SweepPartJob, title, params, user=user, url=job.url, parent=job, queue=queue)


class SweepPartJob(JobKind[SweepPart]):
    name = "tiling.sweep_part"
    label = _("Part of a sweep")

    def run(self, job: Job, progress: Progress) -> SweepPart:
        from tiling_app.engine.studies.sweeping import solve_shapes

        sweeps = Sweep.objects.select_related("version").defer("shapes", "version__source")
        sweep = sweeps.get(job__parts=job)
        model, shapes = sweep.version.model, list(map(tuple, job.params["shapes"]))
        points = solve_shapes(model, shapes, sweep.limits, sweep.time_limit, progress)
        return SweepPart(sweep=sweep, first=job.params["first"], points=_as_json(points))

    def save(self, job: Job, result: SweepPart) -> None:
        result.save()


def start_sweep(
    version: ModelVersion, target: Target, sizes: Mapping[str, str], sheet: Sheet | None, user: User
) -> Sweep:
    shapes = sweep_shapes(version.model, sizes, target.limits, sheet)
    file = sheet.file if sheet else ""
    subject = ", ".join(filter(None, (file, assignments(sizes))))
    sweep = Sweep(
        version=version,
        **target._asdict(),
        subject=Truncator(subject or "–").chars(MAX_SUBJECT_LENGTH),
        sizes=dict(sizes),
        file=file,
        shapes=_as_json(shapes),
        count=len(shapes),
    )
    return _launch(sweep, SweepJob, user, is_long=False)


def start_trace_sweep(trace: StoredTrace, name: str, chip: str, user: User) -> Sweep:
    """Sweeps a built-in model over the shapes at which the trace ran it."""
    sheet = Sheet(shapes_sheet(trace.kernels(), name), trace.name)
    version = find_version(name)
    found = find_chip(chip, known_chips())
    target = inputs.target_of(version.model, found, {}, inputs.DEFAULT_TIME_LIMIT)
    return start_sweep(version, target, {}, sheet, user)


class SelectionJob(JobKind[list[Choice]]):
    name = "tiling.selection"
    label = _("Choice of tilings")

    def run(self, job: Job, progress: Progress) -> list[Choice]:
        from tiling_app.engine.studies.selection import choose_tilings

        selection = Selection.objects.get(job=job)
        return choose_tilings(swept_of(selection.sweep), selection.most, progress)

    def save(self, job: Job, result: list[Choice]) -> None:
        Selection.objects.filter(job=job).update(result=_as_json(result))


def start_selection(sweep: Sweep, most: int, user: User) -> Selection:
    sweep.require_result()
    subject = f"k ≤ {most}, {sweep.subject}"
    selection = Selection(version=sweep.version, sweep=sweep, most=most, subject=subject)
    return _launch(selection, SelectionJob, user, is_long=sweep.count > FEW_ROWS)


class CalibrationJob(JobKind[Fit]):
    name = "tiling.calibration"
    label = _("Calibration")

    def run(self, job: Job, progress: Progress) -> Fit:
        from tiling_app.engine.studies.calibration import calibrate

        study = Calibration.objects.get(job=job)
        return calibrate(study.version.model, study.rows, study.time_scale, study.seed, progress)

    def save(self, job: Job, result: Fit) -> None:
        Calibration.objects.filter(job=job).update(result=_as_json(result))


def start_calibration(
    version: ModelVersion, user: User, sheet: Sheet, chip: str, time_scale: float | None, seed: int
) -> Calibration:
    from tiling_app.engine.studies.calibration import find_time_scale

    model, found = version.model, find_chip(chip, known_chips())
    measured = read_measurements(model, sheet, found)
    calibration = Calibration(
        version=version,
        subject=sheet.file,
        measurements=_as_json(measured.rows),
        time_scale=find_time_scale(model, measured, found, time_scale),
        seed=seed,
    )
    return _launch(calibration, CalibrationJob, user, is_long=len(measured.rows) > FEW_ROWS)


@transaction.atomic
def _launch(study: S, kind: type[JobKind[Any]], user: User, is_long: bool) -> S:
    study.version = stored(study.version)
    study.job = enqueue(kind, str(study), user=user, queue=LONG if is_long else SHORT)
    study.save()
    study.job.lead_to(study.get_absolute_url())
    return study


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


job_kinds.add(SolveJob(), SweepJob(), SweepPartJob(), SelectionJob(), CalibrationJob())
