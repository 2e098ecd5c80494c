"""The Celery app. Its messages carry a job's id and nothing else."""

from typing import Any

from celery import Celery, signals

app = Celery("opatlas", include=["dashboard.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.setup_logging.connect
def keep_django_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone once this signal has a receiver."""


def declare_queues(*queues: str) -> None:
    """Also the test of a broker: it raises, and soon, unless the broker answers."""
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        for queue in queues:
            broker.default_channel.queue_declare(queue)
