"""The Celery app. A message only says that a queue has a job: the job itself is a row."""

from typing import Any

from celery import Celery, signals

app = Celery("opatlas", include=["dashboard.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.setup_logging.connect
def keep_django_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone once this signal has a receiver."""


def declare_queue(queue: str) -> int:
    """Returns how many messages wait in it. Raises at once if the broker does not answer."""
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        return int(broker.default_channel.queue_declare(queue).message_count)


def count_messages(queue: str) -> int | None:
    """None if the broker does not answer."""
    try:
        return declare_queue(queue)
    except Exception:  # each transport has errors of its own
        return None
