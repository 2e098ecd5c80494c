from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

import msgspec
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.progress import Progress
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.answers import Split
from tiling_app.engine.studies.overview import Overview, overview
from tiling_app.engine.studies.shapes import Sizes, sweep_shapes
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.studies.sweep import Point, Swept
from tiling_app.models import Sweep, SweepPart
from tiling_app.studies.launching import Target, as_text, launch
from tiling_app.studies.rows import require_result

MAX_SUBJECT_LENGTH = 160


class SweepJob(JobKind[Split]):
    """Only splits the work, so it is short."""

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
    points = [point for part in parts for point in decoder.decode(part)]
    return Swept(sweep.version.model, sweep.limits, points)


def overview_of(sweep: Sweep) -> Overview:
    return _overview(sweep, sweep.job.created_at)


@lru_cache(maxsize=8)
def _overview(sweep: Sweep, started: datetime) -> Overview:
    """A result never changes. Its time tells it from one that had its key before a restore."""
    return overview(swept_of(sweep))
