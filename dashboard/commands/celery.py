import os
import warnings

import click
from celery.exceptions import SecurityWarning
from django.db import connection

from dashboard.celery import app
from dashboard.jobs.models import LONG, SHORT
from dashboard.jobs.recovery import process_name
from dashboard.server.supervisor import Child, supervise

DEFAULT_CONCURRENCY = min(4, max(2, os.cpu_count() or 1))


@click.command()
@click.option("--queue", "queues", multiple=True, help=f"Repeatable.  [default: {SHORT}, {LONG}]")
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    default=DEFAULT_CONCURRENCY,
    show_default=True,
    help="Jobs at a time, for each queue.",
)
def worker(queues: tuple[str, ...], concurrency: int) -> None:
    """Run a Celery worker for each queue, so that a short job never waits behind a long one."""
    connection.close()
    if len(queues) != 1:
        options = ["worker", "--concurrency", str(concurrency), "--queue"]
        supervise(Child([*options, queue]) for queue in queues or (SHORT, LONG))
        return
    warnings.simplefilter("ignore", SecurityWarning)  # as root, Celery suggests its --uid
    app.Worker(
        hostname=process_name(queues[0], os.getpid()),
        queues=list(queues),
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


@click.command()
def beat() -> None:
    """Run the scheduler. A second one is harmless: each period still fires once."""
    app.Beat(quiet=True).run()
