from datetime import datetime
from functools import lru_cache

import msgspec
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.models import Job
from dashboard.phrases import say
from dashboard.progress import Progress
from tiling_app.engine.studies.answers import Choice
from tiling_app.engine.studies.exports import Export, export
from tiling_app.engine.studies.overview import Overview, overview
from tiling_app.engine.studies.sweep import Swept
from tiling_app.models import Selection, Sweep
from tiling_app.studies.launching import as_text, launch
from tiling_app.studies.rows import require_result
from tiling_app.studies.sweeps import swept_of


class SelectionJob(JobKind[list[Choice]]):
    name = "tiling.selection"
    label = _("Choice of tilings")

    def run(self, job: Job, progress: Progress) -> list[Choice]:
        from tiling_app.engine.studies.selection import choose_tilings

        selection = Selection.objects.get(job=job)
        return choose_tilings(swept_of(selection.sweep), selection.most, progress)

    def save(self, job: Job, result: list[Choice]) -> None:
        Selection.objects.filter(job=job).update(result=as_text(result))


def start_selection(sweep: Sweep, most: int, user: User) -> Selection:
    require_result(sweep)
    subject = f"k ≤ {most}, {sweep.subject}"
    selection = Selection(version=sweep.version, sweep=sweep, most=most, subject=subject)
    return launch(selection, SelectionJob, user)


def choices_of(selection: Selection) -> list[Choice]:
    require_result(selection)
    return msgspec.json.decode(selection.result, type=list[Choice])


def choice_of(selection: Selection, count: int | str | None) -> Choice:
    """The largest, unless a count is given."""
    choices = {str(choice.count): choice for choice in choices_of(selection)}
    wanted = str(count or len(choices))
    if wanted not in choices:
        raise InputError(say("k must be from 1 to {count}", count=len(choices)))
    return choices[wanted]


def export_choice(selection: Selection, choice: Choice, suffix: str) -> Export:
    return export(_served(selection, choice), selection.sweep.provenance | choice.summary, suffix)


def overview_of(selection: Selection, choice: Choice) -> Overview:
    return _overview(selection, selection.job.created_at, choice.count)


@lru_cache(maxsize=16)
def _overview(selection: Selection, started: datetime, count: int) -> Overview:
    return overview(_served(selection, choice_of(selection, count)))


def _served(selection: Selection, choice: Choice) -> Swept:
    from tiling_app.engine.studies.selection import served

    return served(swept_of(selection.sweep), choice)
