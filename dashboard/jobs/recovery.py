"""Notices dead workers and lost messages. Every worker, and beat, does this every few seconds."""

import logging
from collections import Counter

from django.db.models import F
from django.db.models.functions import Now

from dashboard.files.problems import Problem
from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job, Process, lease_start

logger = logging.getLogger(__name__)

MAX_SENDS = 20
RESEND_BATCH = 500


def check_in(name: str, kind: Process.Kind, queues: list[str], slots: int) -> None:
    fields = {"kind": kind, "queues": queues, "slots": slots, "seen_at": Now()}
    Process.objects.update_or_create(name=name, defaults=fields)
    requeue_abandoned()
    resend_lost()


def check_out(name: str) -> None:
    Process.objects.filter(name=name).delete()


def requeue_abandoned() -> None:
    for job in Job.objects.filter(state=Job.State.RUNNING, seen_at__lt=lease_start()):
        logger.warning("Job %s has lost its worker, %s", job.pk, job.worker)
        lifecycle.requeue(job, "its worker died, perhaps for lack of memory")


def resend_lost() -> None:
    """A job that waits while a worker of its queue is idle has lost its message."""
    overdue = Job.objects.filter(state=Job.State.QUEUED, seen_at__lt=lease_start())
    for job in overdue.filter(queue__in=_idle_queues()).order_by("pk")[:RESEND_BATCH]:
        if job.sends >= MAX_SENDS:
            lifecycle.fail(job, [Problem("no worker received it; do all use the same broker?")])
        elif overdue.filter(pk=job.pk).update(seen_at=Now()):
            if not lifecycle.send(job):
                return
            Job.objects.filter(pk=job.pk).update(sends=F("sends") + 1)


def _idle_queues() -> set[str]:
    running = Counter(Job.objects.filter(state=Job.State.RUNNING).values_list("worker", flat=True))
    return {
        queue
        for worker in Process.objects.alive()
        if running[worker.name] < worker.slots
        for queue in worker.queues
    }
