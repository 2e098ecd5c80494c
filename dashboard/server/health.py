from django.db import Error

from dashboard.celery import count_messages
from dashboard.jobs.models import LONG, SHORT, Process


def health() -> dict[str, bool]:
    try:
        database, alive = True, list(Process.objects.alive())
    except Error:
        database, alive = False, []
    return {
        "database": database,
        "broker": broker_answers(),
        "worker": {SHORT, LONG} <= {queue for process in alive for queue in process.queues},
        "beat": any(process.kind == Process.Kind.BEAT for process in alive),
    }


def broker_answers() -> bool:
    return count_messages(SHORT) is not None
