from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB
from dashboard.importing import pipeline
from dashboard.importing.importers import Batch, SourceFile
from dashboard.jobs.kinds import JobKind, chores, job_kinds
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import Upload, delete_folder, local_folder, store_uploads

SMALL_UPLOAD = 2 * MIB
KEEP_FOR_RETRY = timedelta(days=7)

Parsed = tuple[list[pipeline.Pending], Batch]


class ImportJob(JobKind[Parsed]):
    name = "import"
    label = _("Import")

    def run(self, job: Job, progress: Progress) -> Parsed:
        batch = Batch(job.params["release"], job.created_by, progress)
        with local_folder(job.params["folder"]) as folder:
            files = [SourceFile(path, path.name, folder) for path in sorted(folder.glob("*"))]
            if not files:
                raise InputError(say("the uploaded files are no longer kept; upload them again"))
            pending = pipeline.parse(files, batch)
        if batch.problems and not pending:
            raise InputError.of(batch.problems)
        return pending, batch

    def save(self, job: Job, result: Parsed) -> None:
        pending, batch = result
        job.result = pipeline.store(pending, batch) | batch.report(Problem.as_stored)
        transaction.on_commit(partial(delete_folder, job.params["folder"]), robust=True)


def start_import(uploads: Sequence[Upload], release: str, user: User) -> Job:
    params = {"folder": store_uploads("uploads", uploads), "release": release}
    title = Truncator(", ".join(str(upload.name) for upload in uploads)).chars(120)
    queue = SHORT if sum(upload.size or 0 for upload in uploads) < SMALL_UPLOAD else LONG
    with transaction.atomic():
        job = enqueue(ImportJob, title, params, user=user, queue=queue)
        job.lead_to(reverse("importing:result", args=[job.pk]))
    return job


def delete_failed_uploads() -> None:
    cutoff = timezone.now() - KEEP_FOR_RETRY
    expired = Job.objects.filter(kind=ImportJob.name, ended_at__lt=cutoff)
    for job in expired.exclude(state=Job.State.SUCCEEDED):
        delete_folder(job.params["folder"])


job_kinds.add(ImportJob())
chores.add(delete_failed_uploads)
