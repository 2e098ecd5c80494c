import math
from collections.abc import Mapping

import msgspec
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, Job
from dashboard.progress import Progress
from tiling_app.engine.studies.shapes import Sheet, Sizes, sweep_shapes
from tiling_app.engine.studies.sweep import Point, Swept, solve_shapes
from tiling_app.models import Sweep, SweepPart
from tiling_app.studies.launching import Target, as_text, assignments, launch, require_result

# Enough parts to keep workers evenly busy, each long enough to outweigh its own overhead.
PARTS = 16
SHAPES_IN_A_PART = range(4, 501)
MAX_SUBJECT_LENGTH = 160


class SweepJob(JobKind[list[Sizes]]):
    """Only splits the work, so it is short."""

    name = "tiling.sweep"
    label = _("Sweep")

    def run(self, job: Job, progress: Progress) -> list[Sizes]:
        return msgspec.json.decode(Sweep.objects.get(job=job).shapes, type=list[Sizes])

    def save(self, job: Job, result: list[Sizes]) -> None:
        even = math.ceil(len(result) / PARTS)
        step = min(max(even, SHAPES_IN_A_PART[0]), SHAPES_IN_A_PART[-1])
        for first in range(0, len(result), step):
            shapes = result[first : first + step]
            title = f"{job.title} [{first + 1}–{first + len(shapes)}]"
            params = {"first": first, "shapes": shapes}
            enqueue(SweepPartJob, title, params, user=job.created_by, url=job.url, parent=job)


class SweepPartJob(JobKind[SweepPart]):
    name = "tiling.sweep_part"
    label = _("Part of a sweep")
    queue = LONG

    def run(self, job: Job, progress: Progress) -> SweepPart:
        sweeps = Sweep.objects.select_related("version").defer("shapes", "version__source")
        sweep = sweeps.get(job__parts=job)
        model, shapes = sweep.version.model, job.params["shapes"]
        points = solve_shapes(model, shapes, sweep.limits, sweep.time_limit, progress)
        return SweepPart(sweep=sweep, first=job.params["first"], points=as_text(points))

    def save(self, job: Job, result: SweepPart) -> None:
        result.save()


def start_sweep(target: Target, sizes: Mapping[str, str], sheet: Sheet | None, user: User) -> Sweep:
    shapes = sweep_shapes(target.version.model, sizes, target.limits, sheet)
    file = sheet.file if sheet else ""
    subject = ", ".join(filter(None, (file, assignments(sizes))))
    sweep = Sweep(
        **vars(target),
        subject=Truncator(subject or "–").chars(MAX_SUBJECT_LENGTH),
        sizes=dict(sizes),
        file=file,
        shapes=as_text(shapes),
        count=len(shapes),
    )
    return launch(sweep, SweepJob, user)


def swept_of(sweep: Sweep) -> Swept:
    require_result(sweep)
    decoder = msgspec.json.Decoder(list[Point])
    parts = sweep.parts.values_list("points", flat=True)
    return Swept(sweep.version.model, [point for part in parts for point in decoder.decode(part)])
