from django.db import Error

from dashboard.jobs.models import LONG, SHORT, Process


def health() -> dict[str, bool]:
    try:
        alive = list(Process.objects.alive())
    except Error:
        return {"database": False, "worker": False, "beat": False}
    return {
        "database": True,
        "worker": {SHORT, LONG} <= {queue for process in alive for queue in process.queues},
        "beat": any(process.kind == Process.Kind.BEAT for process in alive),
    }
