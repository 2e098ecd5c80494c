"""Which migrations the database has had, and the tables that they made."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from dashboard.files.problems import InputError

MigrationKey = tuple[str, str]


def applied_migrations() -> list[MigrationKey]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def pending_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader, executor.loader.applied_migrations, "the database")
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [str(migration) for migration, _backwards in plan]


def refuse_newer(loader: MigrationLoader, migrations: Iterable[MigrationKey], what: str) -> None:
    if unknown := sorted(set(migrations) - set(loader.graph.nodes)):
        raise InputError(
            f"{what} is from a newer release of OpAtlas (it has had {'.'.join(unknown[0])}); "
            "upgrade this one"
        )


def models_after(migrations: list[MigrationKey]) -> dict[str, type[Model]]:
    """The historical models after those migrations, by table name."""
    loader = MigrationLoader(None)
    refuse_newer(loader, migrations, "the database")
    registry = loader.project_state(migrations).apps
    return {model._meta.db_table: model for model in registry.get_models(include_auto_created=True)}
