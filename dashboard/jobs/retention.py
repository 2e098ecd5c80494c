"""Deleting jobs: when a user asks, and when they are old."""

from datetime import timedelta

from django.db import transaction
from django.db.models import ForeignObjectRel, QuerySet
from django.utils import timezone

from dashboard.files.problems import InputError
from dashboard.jobs.kinds import job_kinds
from dashboard.jobs.models import Job
from dashboard.phrases import say

KEEP_JOBS = timedelta(days=30)


@transaction.atomic
def delete_job(job: Job) -> None:
    current = Job.objects.select_for_update().filter(pk=job.pk).first()
    if current is None:
        return
    if current.parent_id or not current.has_ended:
        raise InputError(say("only a whole job that has ended can be deleted"))
    if not _without_results().filter(pk=job.pk).exists():
        raise InputError(say("it belongs to a result; delete that first"))
    for kind in job_kinds:
        if kind.name == current.kind:
            kind.clean_up(current)
    current.delete()


def prune_jobs() -> None:
    """The job of a stored result stays, as it records who asked and when. Its parts go."""
    cutoff = timezone.now() - KEEP_JOBS
    for job in _without_results().filter(parent=None, ended_at__lt=cutoff).only("pk"):
        delete_job(job)
    old_parts = Job.objects.filter(parent__state=Job.State.SUCCEEDED, parent__ended_at__lt=cutoff)
    old_parts.only("pk").delete()


def _without_results() -> QuerySet[Job]:
    """The jobs that no row of a feature points to."""
    jobs = Job.objects.all()
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.related_model is not Job:
            field = relation.field
            results = field.model._base_manager.exclude(**{field.name: None})
            jobs = jobs.exclude(pk__in=results.values(field.name))
    return jobs
