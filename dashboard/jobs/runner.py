"""Runs one job in a worker, with a heartbeat beside it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Thread
from time import monotonic

from django.conf import settings
from django.db import connection

from dashboard.jobs import lifecycle
from dashboard.jobs.kinds import find_kind
from dashboard.jobs.models import ClockTime, Job
from dashboard.phrases import say, storable_text

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.25


class Superseded(BaseException):
    """The job was cancelled or given to another worker. It passes through `except Exception`."""


class Heartbeat:
    """The job's `Progress` callback. A thread writes it to the row, which also renews the lease."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.latest: tuple[float | None, str] = (None, "")
        self.superseded = False

    def __call__(self, done: float, total: float, note: str = "") -> None:
        if self.superseded:
            raise Superseded
        self.latest = (min(done / total, 1) if total else None, note)

    @contextmanager
    def beating(self) -> Iterator[None]:
        stop = Event()
        thread = Thread(target=self._beat_until, args=[stop], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _beat_until(self, stop: Event) -> None:
        quiet_seconds = min(2, settings.OPATLAS_LEASE.total_seconds() / 4)
        written, written_at = self.latest, monotonic()
        while not stop.wait(REPORT_SECONDS):
            if self.latest == written and monotonic() - written_at < quiet_seconds:
                continue
            fraction, note = written = self.latest
            written_at = monotonic()
            try:
                row = lifecycle.held(self.job)
                self.superseded = not row.update(
                    seen_at=ClockTime(), fraction=fraction, note=storable_text(note)
                )
            except lifecycle.DATABASE_OUTAGES:
                connection.close()
        connection.close()


def run_claimed(job: Job) -> None:
    heartbeat = Heartbeat(job)
    try:
        kind = find_kind(job.kind)
        with heartbeat.beating():
            result = kind.run(job, heartbeat)
        lifecycle.finish(job, partial(kind.save, job, result))
    except Superseded:
        logger.info("Job stopped", extra={"job": job.pk})
    except lifecycle.DATABASE_OUTAGES as error:
        logger.warning("Job %s lost the database: %s", job.pk, error)
        connection.close()
        with suppress(*lifecycle.DATABASE_OUTAGES):  # recovery requeues it when its lease ends
            lifecycle.requeue(job, say("the database failed: {cause}", cause=error))
    except Exception as error:
        lifecycle.fail(job, lifecycle.causes(error))
