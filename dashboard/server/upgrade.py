"""Brings the database up to this release's tables, after a backup."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from filelock import FileLock

from dashboard.server.backup import back_up
from dashboard.server.schema import applied_migrations, pending_migrations

ADVISORY_LOCK = 0x0A71A5


@contextmanager
def schema_lock() -> Iterator[None]:
    """Processes that start together, on one machine or on several, take turns."""
    try:
        with FileLock(settings.OPATLAS_DATA / "migrate.lock"), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            yield
    finally:
        connection.close()  # which releases the advisory lock


def upgrade_database() -> None:
    with schema_lock():
        if not pending_migrations():
            return
        if applied_migrations():
            path = settings.OPATLAS_HOME / "backups" / f"{timezone.now():%Y%m%dT%H%M%SZ}.zip"
            back_up(path, with_files=False)  # a migration leaves stored files alone
            click.echo(f"Upgrading the database, after a backup to {path}", err=True)
        call_command("migrate", interactive=False, verbosity=0)
