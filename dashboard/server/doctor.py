"""Says what is wrong with a set-up, and what to do about it."""

import shutil
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks.security.base import check_secret_key
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from dashboard.celery import app, declare_queue
from dashboard.environment import is_loopback
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, format_size
from dashboard.jobs.models import SHORT, Process
from dashboard.jobs.queues import queues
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
    if url.scheme != "https" and not is_loopback(settings.OPATLAS_URL):
        raise InputError("OPATLAS_URL is not https, so passwords and traces travel in the clear")
    if url.path:
        raise InputError("OPATLAS_URL has a path; OpAtlas needs a host or port of its own")
    return settings.OPATLAS_URL


def check_secrets() -> str:
    if settings.DEBUG:
        raise InputError("OPATLAS_DEBUG is on, so an error page shows settings and code")
    if check_secret_key(None):
        raise InputError("OPATLAS_SECRET_KEY can be guessed; take one from `openssl rand -hex 32`")
    return "the key is strong, and debug pages are off"


def check_database() -> str:
    if not applied_migrations():
        raise InputError("it is empty; `opatlas serve` or `opatlas web` sets it up")
    if pending := pending_migrations():
        raise InputError(f"{len(pending)} migrations are due; the next start applies them")
    return connection.display_name


def check_broker() -> str:
    declare_queue(SHORT)
    return str(app.connection_for_write().as_uri(include_password=False))


def check_storage() -> str:
    name = default_storage.save("doctor", ContentFile(b"probe"))
    try:
        with default_storage.open(name) as file:
            file.read()
    finally:
        default_storage.delete(name)
    return "a file was written, read and deleted"


def check_workers() -> str:
    workers = {queue.name: queue.workers for queue in queues()}
    if missing := [name for name, count in workers.items() if not count]:
        options = " ".join(f"--queue {queue}" for queue in missing)
        raise InputError(f"a queue has no live worker; run `opatlas worker {options}`")
    return f"live on the queues {', '.join(workers)}"


def check_beat() -> str:
    if not Process.objects.alive().filter(kind=Process.Kind.BEAT).exists():
        raise InputError("none is alive, so no schedule fires; run `opatlas beat`")
    return "alive"


def diagnose() -> list[Finding]:
    database = _run("database", check_database)
    findings = [
        _run("home", check_home),
        _run("address", check_address),
        _run("secrets", check_secrets),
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
