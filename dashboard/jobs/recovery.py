"""Notices dead workers and lost messages. Every worker, and beat, does this every few seconds."""

import logging
import socket
from collections import Counter

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from dashboard.celery import count_messages
from dashboard.files.problems import Problem
from dashboard.jobs import lifecycle
from dashboard.jobs.models import ClockTime, Job, Process, lease_start
from dashboard.phrases import say

logger = logging.getLogger(__name__)

MAX_SENDS = 20
RESEND_BATCH = 500


def process_name(role: str, pid: int) -> str:
    return f"{role}@{socket.gethostname()}:{pid}"


def check_in(name: str, kind: Process.Kind, queues: list[str], slots: int) -> None:
    with transaction.atomic():
        if _all_were_cut_off(name):
            Job.objects.filter(state=Job.State.RUNNING).update(seen_at=ClockTime())
        fields = {"kind": kind, "queues": queues, "slots": slots, "seen_at": Now()}
        Process.objects.update_or_create(name=name, defaults=fields)
    requeue_abandoned()
    resend_lost()


@transaction.atomic
def check_out(pid: int) -> None:
    """Forgets a process of this machine that was told to stop, and requeues its jobs."""
    name_end = process_name("", pid)
    lifecycle.hand_back(Job.objects.filter(worker__endswith=name_end))
    Process.objects.filter(name__endswith=name_end).delete()


def requeue_abandoned() -> None:
    abandoned = Job.objects.filter(state=Job.State.RUNNING, seen_at__lt=lease_start())
    for job in abandoned:
        with transaction.atomic():
            # Asked again under the lock, as a heartbeat may have come since.
            if lifecycle.lock(job) and abandoned.filter(pk=job.pk).exists():
                logger.warning("Job %s has lost its worker, %s", job.pk, job.worker)
                lifecycle.requeue(job, say("its worker died, perhaps for lack of memory"))


def resend_lost() -> None:
    """A job has lost its message if it waits while a worker is idle and the broker is empty."""
    overdue = Job.objects.filter(state=Job.State.QUEUED, seen_at__lt=lease_start())
    waiting = set(overdue.order_by().values_list("queue", flat=True).distinct())
    stalled = [queue for queue in waiting & _idle_queues() if count_messages(queue) == 0]
    for job in overdue.filter(queue__in=stalled).order_by("pk")[:RESEND_BATCH]:
        if job.sends >= MAX_SENDS:
            cause = say("no worker received it; do all use the same broker?")
            lifecycle.fail(job, [Problem(cause)])
        elif overdue.filter(pk=job.pk).update(seen_at=Now()):
            if not lifecycle.send(job):
                return
            Job.objects.filter(pk=job.pk).update(sends=F("sends") + 1)


def _all_were_cut_off(name: str) -> bool:
    """True after a spell without any heartbeat: the database was down, or the laptop asleep."""
    lately = Process.objects.filter(seen_at__gte=ClockTime() - settings.OPATLAS_LEASE / 2)
    return not lately.exists() and Process.objects.filter(name=name).exists()


def _idle_queues() -> set[str]:
    running = Counter(Job.objects.filter(state=Job.State.RUNNING).values_list("worker", flat=True))
    idle = [worker for worker in Process.objects.alive() if running[worker.name] < worker.slots]
    return {queue for worker in idle for queue in worker.queues}
