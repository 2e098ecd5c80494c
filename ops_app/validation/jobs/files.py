"""Tensors for download: those of a failed case, and a suite's inputs with their goldens."""

from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse, Http404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import GIB, format_size
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import cancel, enqueue
from dashboard.jobs.models import LONG, Job
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import delete_folder, scratch_folder, store_content
from ops_app.validation.engine.cases import Case
from ops_app.validation.installed import golden_script, script_reference
from ops_app.validation.models import Result, Run, Suite, SuiteCase

KEEP_TENSORS = timedelta(days=14)
MAX_DATA_BYTES = 16 * GIB


class Data(NamedTuple):
    file: str
    size: int
    cases: int
    left_out: list[Problem]


class DataJob(JobKind[Data]):
    name = "validation.data"
    label = _("Inputs and goldens")

    def run(self, job: Job, progress: Progress) -> Data:
        from ops_app.validation.engine.bench import Bench  # it imports NumPy

        cases = _chosen(job.params["suite"], job.params["case"])
        with scratch_folder() as root, scratch_folder() as scratch:
            bench = Bench(lambda op: script_reference(op, "", progress, scratch))
            written, left_out = bench.prepare(cases, root, progress)
            file = store_archive(job.params["folder"], root)
        return Data(file, default_storage.size(file), len(written), left_out)

    def save(self, job: Job, result: Data) -> None:
        job.result = result._asdict() | {"left_out": [each.as_stored() for each in result.left_out]}


@transaction.atomic
def start_data(suite: Suite, user: User, case: str = "") -> Job:
    script = golden_script(suite.op)
    job = enqueue(
        DataJob,
        case or suite.name,
        {"suite": suite.pk, "case": case, "folder": f"validation/data/{uuid4().hex}"},
        user=user,
        queue=script.tree.queue if script else LONG,
    )
    job.url = reverse("validation:data", args=[job.pk])
    job.save(update_fields=["url"])
    return job


def store_archive(folder: str, content: Path) -> str:
    """Not compressed: random values hardly shrink, and trying takes longer than the case."""
    with scratch_folder() as scratch, (scratch / "tensors.zip").open("w+b") as file:
        with ZipFile(file, "w") as archive:
            for path in sorted(content.rglob("*")):
                archive.write(path, path.relative_to(content))
        return store_content(folder, file, ".zip")


def download_archive(name: str, title: str) -> FileResponse:
    if not (name and default_storage.exists(name)):
        raise Http404
    filename = "".join(filter(str.isprintable, title)) + ".zip"
    return FileResponse(default_storage.open(name), as_attachment=True, filename=filename)


@transaction.atomic
def delete_suite(suite: Suite) -> None:
    """With its runs, schedules and stored tensors."""
    runs = list(suite.runs.select_related("job"))
    for run in runs:
        if run.job:
            cancel(run.job)
        transaction.on_commit(partial(delete_folder, run.folder), robust=True)
    Job.objects.filter(pk__in=suite.runs.values("job")).update(url="")
    suite.delete()


def expire_tensors() -> None:
    """Verdicts, charts and worst elements stay."""
    cutoff = timezone.now() - KEEP_TENSORS
    for run in Run.objects.filter(created_at__lt=cutoff, files_expired=False):
        Result.objects.filter(run=run).exclude(tensors="").update(tensors="")
        delete_folder(run.folder)
        Run.objects.filter(pk=run.pk).update(files_expired=True)
    for job in Job.objects.filter(kind=DataJob.name, ended_at__lt=cutoff, result__has_key="file"):
        delete_folder(job.params["folder"])
        Job.objects.filter(pk=job.pk).update(result={})


def _chosen(suite: int, name: str) -> list[Case]:
    rows = SuiteCase.objects.filter(suite=suite)
    cases = [row.case for row in (rows.filter(name=name) if name else rows)]
    cases = [case for case in cases if case.enabled]
    if (size := sum(case.memory_bytes for case in cases)) > MAX_DATA_BYTES:
        limit = f"over the limit of {format_size(MAX_DATA_BYTES)} for one download"
        raise InputError(
            say(
                "the cases take {size}, {limit}; choose one case",
                size=format_size(size),
                limit=limit,
            )
        )
    return cases
