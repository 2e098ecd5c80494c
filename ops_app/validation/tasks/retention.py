"""Deleting suites and runs, and the expiry of their tensors."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dashboard.jobs.lifecycle import cancel
from dashboard.jobs.models import Job
from dashboard.storage import delete_folder
from ops_app.validation import history
from ops_app.validation.models import Result, Run, Suite
from ops_app.validation.tasks.data import DataJob

KEEP_TENSORS = timedelta(days=14)


@transaction.atomic
def delete_suite(suite: Suite) -> None:
    """Also deletes its runs, schedules and stored tensors."""
    _cancel_jobs_and_delete_files(suite.runs.all())
    suite.delete()


@transaction.atomic
def delete_run(run: Run) -> None:
    """Restores the history from before the run, as after a mistaken upload."""
    _cancel_jobs_and_delete_files(Run.objects.filter(pk=run.pk))
    history.withdraw(run)
    run.delete()


def _cancel_jobs_and_delete_files(runs: QuerySet[Run]) -> None:
    for run in runs.select_related("job"):
        if run.job:
            cancel(run.job)
        transaction.on_commit(partial(delete_folder, run.folder), robust=True)
    Job.objects.filter(pk__in=runs.values("job")).update(url="")


def expire_tensors() -> None:
    """Deletes old tensor files. Verdicts, charts and worst elements stay."""
    cutoff = timezone.now() - KEEP_TENSORS
    for run in Run.objects.filter(created_at__lt=cutoff, files_expired=False):
        Result.objects.filter(run=run).exclude(tensors="").update(tensors="")
        delete_folder(run.folder)
        Run.objects.filter(pk=run.pk).update(files_expired=True)
    for job in Job.objects.filter(kind=DataJob.name, ended_at__lt=cutoff, result__has_key="file"):
        delete_folder(job.params["folder"])
        Job.objects.filter(pk=job.pk).update(result={})
