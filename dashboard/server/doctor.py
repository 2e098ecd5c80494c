"""Says what is wrong with a set-up, and what to do about it."""

import shutil
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from dashboard.celery import app
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, format_size
from dashboard.jobs.models import LONG, SHORT, Job, Process
from dashboard.server.schema import applied_migrations, pending_migrations

LEAST_FREE_SPACE = GIB


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


def check_home() -> str:
    free = shutil.disk_usage(settings.OPATLAS_HOME).free
    detail = f"{settings.OPATLAS_HOME} has {format_size(free)} free"
    if free < LEAST_FREE_SPACE:
        raise InputError(f"{detail}; free some space, or move OPATLAS_HOME")
    return detail


def check_address() -> str:
    url = urlsplit(settings.OPATLAS_URL)
    if url.scheme != "https" and url.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise InputError("OPATLAS_URL is not https, so passwords and traces travel in the clear")
    if url.path:
        raise InputError("OPATLAS_URL has a path; OpAtlas needs a host or port of its own")
    return settings.OPATLAS_URL


def check_database() -> str:
    if not applied_migrations():
        raise InputError("it is empty; `opatlas serve` or `opatlas web` sets it up")
    if pending := pending_migrations():
        raise InputError(f"{len(pending)} migrations are due; the next start applies them")
    return connection.display_name


def check_broker() -> str:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        broker.default_channel.queue_declare(SHORT)
        return str(broker.as_uri(include_password=False))


def check_storage() -> str:
    name = default_storage.save("doctor", ContentFile(b"probe"))
    try:
        with default_storage.open(name) as file:
            file.read()
    finally:
        default_storage.delete(name)
    return "a file was written, read and deleted"


def check_workers() -> str:
    wanted = {SHORT, LONG, *Job.objects.filter(state="queued").values_list("queue", flat=True)}
    served = Process.objects.served_queues()
    if missing := sorted(wanted - served):
        options = " ".join(f"--queue {queue}" for queue in missing)
        raise InputError(f"a queue has no live worker; run `opatlas worker {options}`")
    return f"live on the queues {', '.join(sorted(served))}"


def check_beat() -> str:
    if not Process.objects.alive().filter(kind=Process.Kind.BEAT).exists():
        raise InputError("none is alive, so no schedule fires; run `opatlas beat`")
    return "alive"


def diagnose() -> list[Finding]:
    database = _run("database", check_database)
    findings = [
        _run("home", check_home),
        _run("address", check_address),
        database,
        _run("broker", check_broker),
        _run("storage", check_storage),
    ]
    if database.ok:
        findings += [_run("workers", check_workers), _run("beat", check_beat)]
    return findings


def _run(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, check())
    except Exception as error:  # each library has errors of its own, and any of them is a finding
        return Finding(name, False, " ".join(str(error).split()))
