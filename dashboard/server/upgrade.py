"""Brings the database up to this release's tables."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from dashboard.files.problems import InputError


def pending_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [str(migration) for migration, _backwards in plan]


def upgrade_database() -> None:
    try:
        with FileLock(settings.OPATLAS_DATA / "migrate.lock"):
            if pending_migrations():
                call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise InputError(f"the database cannot be opened: {error}") from error
