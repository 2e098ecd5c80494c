"""Every change of a job's state. Each is a conditional UPDATE, so a race has one winner."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from django.core.cache import cache
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.jobs.kinds import JobKind, find_kind
from dashboard.jobs.models import Job, lease_start
from dashboard.phrases import Message, Phrase, join, say

logger = logging.getLogger(__name__)

State = Job.State
MAX_LOSSES = 3
BROKER_REST_SECONDS = 2
# A job that meets one of these is run again: the fault is not its own.
DATABASE_OUTAGES = (InterfaceError, OperationalError)


def enqueue(
    kind: type[JobKind[Any]],
    title: Message,
    params: dict[str, Any] | None = None,
    *,
    user: User | None = None,
    url: str = "",
    parent: Job | None = None,
    queue: str = "",
) -> Job:
    """Call it in the transaction that writes the rows which the job will read."""
    job = Job.objects.create(
        kind=kind.name,
        title=str(title),
        title_phrase=msgspec.to_builtins(title) if isinstance(title, Phrase) else None,
        params=params or {},
        queue=queue or kind.queue,
        created_by=user,
        url=url,
        parent=parent,
    )
    transaction.on_commit(partial(send, job))
    return job


def send(job: Job) -> bool:
    """Wakes one worker of the job's queue, which then takes whichever job is next in line."""
    from dashboard.celery import app  # slow to import, and most commands send nothing

    if cache.get("broker-failed"):
        return False
    try:
        app.send_task("opatlas.run_job", [job.queue], queue=job.queue)
    except Exception:
        logger.warning("The broker did not take job %s; it will be sent again", job.pk)
        # Pause sending: otherwise a job of a hundred parts waits for a hundred timeouts.
        cache.set("broker-failed", True, BROKER_REST_SECONDS)
        return False
    return True


def claim_next(queue: str, worker: str) -> Job | None:
    """Whole jobs go first, oldest first. Jobs that were split take turns, one part each."""
    line = Job.objects.filter(state=State.QUEUED, queue=queue).order_by(
        F("parent__seen_at").asc(nulls_first=True), "pk"
    )
    while first := line.values_list("pk", "parent").first():
        job_id, parent_id = first
        if parent_id:
            Job.objects.filter(pk=parent_id).update(seen_at=Now())  # to the back of the line
        if job := claim(job_id, worker):
            return job
    return None


def claim(job_id: int, worker: str) -> Job | None:
    """None if another worker came first, or the job was cancelled."""
    with transaction.atomic():
        job = Job.objects.filter(pk=job_id)
        claimed = job.filter(state=State.QUEUED).update(
            state=State.RUNNING,
            attempt=F("attempt") + 1,
            worker=worker,
            seen_at=Now(),
            started_at=Now(),
        )
        return job.get() if claimed else None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, unless its state or attempt has changed since `job` was read."""
    return Job.objects.filter(pk=job.pk, state=job.state, attempt=job.attempt)


def lock(job: Job) -> bool:
    """Whether the row is still as `job` saw it. If so, it stays so until the transaction ends."""
    try:
        current = _reload_locked(job)
    except Job.DoesNotExist:
        return False
    return (current.state, current.attempt) == (job.state, job.attempt)


@transaction.atomic
def finish(job: Job, save: Callable[[], None]) -> None:
    if not lock(job):
        return
    save()
    held(job).update(url=job.url, result=job.result, fraction=1)
    if job.parts.unfinished().exists():
        held(job).update(state=State.WAITING, fraction=0, note="")
    else:
        _end(job, State.SUCCEEDED)


@transaction.atomic
def fail(job: Job, problems: Sequence[Problem]) -> None:
    if lock(job):
        _end(job, State.FAILED, problems)


@transaction.atomic
def requeue(job: Job, cause: Phrase) -> None:
    """Queues a job again after it lost its worker or the database, up to MAX_LOSSES times."""
    if not lock(job):
        return
    if job.losses + 1 >= MAX_LOSSES:
        given_up = say("given up after {count} attempts: {cause}", count=MAX_LOSSES, cause=cause)
        _end(job, State.FAILED, [Problem(given_up)])
        return
    held(job).update(
        state=State.QUEUED, losses=job.losses + 1, fraction=None, note="", seen_at=Now()
    )
    transaction.on_commit(partial(send, job))


def hand_back(jobs: QuerySet[Job]) -> None:
    """Requeues the jobs of a stopping worker, without counting a loss.

    They are marked overdue, so that recovery sends them to the next idle worker.
    """
    jobs.filter(state=State.RUNNING).update(
        state=State.QUEUED, fraction=None, note="", seen_at=lease_start()
    )


@transaction.atomic
def cancel(job: Job) -> None:
    """Takes effect at once. A worker that is running it finds out at its next heartbeat."""
    job = _reload_locked(job)
    if not job.has_ended:
        job.parts.unfinished().update(state=State.CANCELLED, ended_at=Now())
        _end(job, State.CANCELLED)


@transaction.atomic
def retry(job: Job) -> None:
    """Runs a failed or cancelled job again, keeping any parts that succeeded."""
    job = _reload_locked(job)
    if not job.can_retry:
        raise InputError(say("only a whole job that failed or was cancelled can be retried"))
    fresh = {"errors": [], "losses": 0, "sends": 0, "ended_at": None, "seen_at": Now()}
    again = list(job.parts.exclude(state=State.SUCCEEDED)) if job.parts.exists() else [job]
    held(job).update(state=State.WAITING, **fresh)
    for each in again:
        Job.objects.filter(pk=each.pk).update(state=State.QUEUED, fraction=None, **fresh)
        transaction.on_commit(partial(send, each))
    if not again:
        _gather_if_complete(job.pk)


def causes(error: Exception) -> list[Problem]:
    if isinstance(error, InputError):
        return error.problems
    logger.error("A job failed unexpectedly", exc_info=error)
    return [Problem(join(": ", [type(error).__name__, error]))]


def _reload_locked(job: Job) -> Job:
    # Always lock the parent before a part, so that two transactions cannot deadlock.
    rows = Job.objects.select_for_update()
    if job.parent_id:
        rows.get(pk=job.parent_id)
    return rows.get(pk=job.pk)


def _end(job: Job, state: Job.State, problems: Sequence[Problem] = ()) -> None:
    errors = [problem.as_stored() for problem in problems]
    held(job).update(state=state, errors=errors, note="", ended_at=Now())
    logger.info("Job ended", extra={"job": job.pk, "kind": job.kind, "state": state})
    if job.parent_id:
        _gather_if_complete(job.parent_id)


def _gather_if_complete(job_id: int) -> None:
    job = Job.objects.get(pk=job_id)
    if job.state != State.WAITING:
        return
    if left := job.parts.unfinished().count():
        total = job.parts.count()
        held(job).update(fraction=1 - left / total, note=f"{total - left} / {total}")
        return
    try:
        finish(job, partial(find_kind(job.kind).gather, job))
    except DATABASE_OUTAGES:
        raise
    except Exception as error:
        fail(job, causes(error))
