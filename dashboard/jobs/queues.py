"""Each queue's jobs and workers, for the Jobs page, the API, the metrics and the doctor."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q

from dashboard.jobs.models import LONG, SHORT, Job, Process


@dataclass(frozen=True)
class Queue:
    name: str
    workers: int
    running: int = 0
    waiting: int = 0
    waiting_since: datetime | None = None


def queues() -> list[Queue]:
    """The two that every installation has, and any other that has a job or a worker."""
    workers = Counter(queue for process in Process.objects.alive() for queue in process.queues)
    queued, running = Q(state=Job.State.QUEUED), Q(state=Job.State.RUNNING)
    rows = (
        Job.objects.filter(queued | running)
        .values_list("queue")
        .annotate(
            running=Count("pk", filter=running),
            waiting=Count("pk", filter=queued),
            waiting_since=Min("created_at", filter=queued),
        )
    )
    jobs = {name: counts for name, *counts in rows}
    names = dict.fromkeys([SHORT, LONG, *sorted({*workers, *jobs})])
    return [Queue(name, workers[name], *jobs.get(name, ())) for name in names]
