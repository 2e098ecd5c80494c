"""Celery beat, on schedules that are rows."""

import logging
import os
from contextlib import suppress
from datetime import timedelta

from celery import beat
from django.db import connection

from dashboard.jobs import recovery
from dashboard.jobs.lifecycle import DATABASE_OUTAGES
from dashboard.jobs.models import Process
from dashboard.jobs.schedules import start_due

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0


class Scheduler(beat.Scheduler):
    name = recovery.process_name("beat", os.getpid())

    def setup_schedule(self) -> None:
        self.add(
            name="chores",
            task="opatlas.run_chores",
            schedule=timedelta(hours=1),
            # First after a minute, as a laptop's server may never run for an hour.
            last_run_at=self.app.now() - timedelta(minutes=59),
        )

    def tick(self) -> float:
        try:
            recovery.check_in(self.name, Process.Kind.BEAT, queues=[], slots=0)
            start_due()
        except DATABASE_OUTAGES as error:
            logger.warning("Beat cannot reach the database: %s", error)
            connection.close()
        return float(min(super().tick(), TICK_SECONDS))

    def close(self) -> None:
        with suppress(*DATABASE_OUTAGES):
            recovery.check_out(os.getpid())
