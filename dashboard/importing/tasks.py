from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB
from dashboard.importing import pipeline
from dashboard.importing.importers import Batch, OnClash, SourceFile
from dashboard.importing.repositories import release_named_by
from dashboard.importing.vendor import VENDOR_RELEASE, vendor_repositories
from dashboard.jobs.kinds import JobKind, chores, job_kinds
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, SHORT, Job
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import Upload, delete_folder, local_folder, store_uploads

SMALL_UPLOAD = 2 * MIB
KEEP_UPLOADS = timedelta(days=7)

Parsed = tuple[list[pipeline.Pending], Batch]


class ImportJob(JobKind[Parsed]):
    name = "import"
    label = _("Import")

    def run(self, job: Job, progress: Progress) -> Parsed:
        batch = Batch(
            job.params["release"],
            job.created_by,
            progress,
            OnClash(job.params.get("on_clash", OnClash.ASK)),
            job.params.get("make_default", False),
            job.params.get("agreed", ()),
        )
        pending = self.parse(job, batch)
        if batch.problems and not pending:
            raise InputError.of(batch.problems)
        return pending, batch

    def parse(self, job: Job, batch: Batch) -> list[pipeline.Pending]:
        with local_folder(job.params["folder"]) as folder:
            files = [SourceFile(path, path.name, folder) for path in sorted(folder.glob("*"))]
            if not files:
                raise InputError(say("the uploaded files are no longer kept; upload them again"))
            return pipeline.parse(files, batch)

    def save(self, job: Job, result: Parsed) -> None:
        pending, batch = result
        job.result = pipeline.store(pending, batch) | batch.report(Problem.as_stored)
        if (folder := job.params.get("folder")) and not job.result["questions"]:
            transaction.on_commit(partial(delete_folder, folder), robust=True)

    def clean_up(self, job: Job) -> None:
        # A question's answer is another job, on the same upload.
        folder = job.params.get("folder")
        if folder and Job.objects.filter(kind=self.name, params__folder=folder).count() == 1:
            transaction.on_commit(partial(delete_folder, folder), robust=True)


class VendorImportJob(ImportJob):
    """Its URLs come from the settings alone, never from a request."""

    name = "vendor-import"
    label = _("Fetch the vendor’s data")

    def parse(self, job: Job, batch: Batch) -> list[pipeline.Pending]:
        return pipeline.parse_paths(vendor_repositories(), batch)


IMPORT_KINDS = {kind.name: kind for kind in (ImportJob, VendorImportJob)}


def start_import(uploads: Sequence[Upload], user: User, **options: object) -> Job:
    """`options` are the other fields of `UploadForm`."""
    params = {"folder": store_uploads("uploads", uploads), **options}
    title = Truncator(", ".join(str(upload.name) for upload in uploads)).chars(120)
    queue = SHORT if sum(upload.size or 0 for upload in uploads) < SMALL_UPLOAD else LONG
    return _enqueue(ImportJob, title, params, user, queue)


@transaction.atomic
def start_vendor_import(user: User) -> Job:
    """Gives the one that is under way, if there is one."""
    repositories = vendor_repositories()
    title = ", ".join(each.name for each in repositories)
    params: dict[str, object] = {"release": release_named_by(repositories, VENDOR_RELEASE)}
    under_way = Job.objects.filter(kind=VendorImportJob.name).unfinished().first()
    return under_way or _enqueue(VendorImportJob, title, params, user, LONG)


@transaction.atomic
def answer_import(job_id: int, answer: OnClash, user: User) -> Job:
    """Imports the same upload again, with the user's answer. Only the first answer counts."""
    job = get_object_or_404(Job.objects.select_for_update(), pk=job_id, kind__in=IMPORT_KINDS)
    if "answered_by_job" in job.result:
        return get_object_or_404(Job, pk=job.result["answered_by_job"])
    if not job.result.get("questions"):
        raise InputError(say("this import has no open question"))
    # The user agrees to the changes that they were shown. If those differ by now, it asks again.
    agreed = [question["key"] for question in job.result["questions"]]
    choice = {"agreed": agreed} if answer is OnClash.REPLACE else {"on_clash": answer}
    again = _enqueue(IMPORT_KINDS[job.kind], job.title, job.params | choice, user, job.queue)
    job.result["answered_by_job"] = again.pk
    job.save(update_fields=["result"])
    return again


@transaction.atomic
def _enqueue(
    kind: type[ImportJob], title: str, params: dict[str, object], user: User, queue: str
) -> Job:
    job = enqueue(kind, title, params, user=user, queue=queue)
    job.lead_to(reverse("importing:result", args=[job.pk]))
    return job


def delete_old_uploads() -> None:
    """Those kept for a retry or for an answer that never came."""
    imports = Job.objects.filter(kind=ImportJob.name)
    recent = imports.exclude(ended_at__lt=timezone.now() - KEEP_UPLOADS)
    is_kept = ~Q(state=Job.State.SUCCEEDED) | Q(result__questions__0__isnull=False)
    folders = set(imports.filter(is_kept).values_list("params__folder", flat=True))
    for folder in folders.difference(recent.values_list("params__folder", flat=True)):
        delete_folder(folder)


job_kinds.add(ImportJob(), VendorImportJob())
chores.add(delete_old_uploads)
