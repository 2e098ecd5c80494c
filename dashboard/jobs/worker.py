"""What a Celery worker does: it runs jobs and chores, and records that it is alive."""

import logging
import os
import time
from contextlib import suppress
from threading import Thread
from typing import Any

from celery import Task, signals
from django.conf import settings
from django.db import connection

from dashboard.celery import app
from dashboard.jobs import recovery, runner
from dashboard.jobs.broker import no_fork
from dashboard.jobs.kinds import chores, job_kinds
from dashboard.jobs.lifecycle import DATABASE_OUTAGES, claim_next
from dashboard.jobs.models import Process
from dashboard.storage import delete_abandoned_scratch

logger = logging.getLogger(__name__)


@app.task(name="opatlas.run_job", bind=True)
def run_job(task: Task, queue: str) -> None:
    if job := claim_next(queue, task.request.hostname):
        runner.run_claimed(job)


@app.task(name="opatlas.run_chores")
def run_chores() -> None:
    for chore in chores:
        try:
            chore()
        except Exception:
            logger.exception("The chore %s failed", chore.__name__)


@signals.worker_init.connect
def import_job_kinds(**kwargs: Any) -> None:
    """Before the fork, so that the first job of each child does not pay for it."""
    list(job_kinds)


@signals.worker_init.connect
def clear_scratch(**kwargs: Any) -> None:
    """The hourly chore reaches one machine only, and a worker may have been killed on this one."""
    delete_abandoned_scratch()


@signals.worker_ready.connect
def start_pulse(sender: Any, **kwargs: Any) -> None:
    queues = sorted(app.amqp.queues.consume_from)
    arguments = [sender.hostname, queues, sender.controller.concurrency]
    Thread(target=pulse, args=arguments, daemon=True).start()


@signals.worker_shutdown.connect
def stop_pulse(**kwargs: Any) -> None:
    no_fork.acquire()  # never released: the pulse must not check in again
    with suppress(*DATABASE_OUTAGES):  # recovery requeues its jobs when their leases end
        recovery.check_out(os.getpid())


def pulse(name: str, queues: list[str], slots: int) -> None:
    while True:
        with no_fork:
            try:
                recovery.check_in(name, Process.Kind.WORKER, queues, slots)
            except DATABASE_OUTAGES as error:
                logger.warning("The worker cannot reach the database: %s", error)
            except Exception:
                logger.exception("The worker could not check in")
            finally:
                connection.close()
        time.sleep(settings.OPATLAS_LEASE.total_seconds() / 6)
