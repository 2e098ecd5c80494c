"""Fills an empty installation from a backup. It never overwrites data."""

import json
import zlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from dashboard.files.problems import InputError
from dashboard.progress import Progress, no_progress
from dashboard.server.backup import FILES, MANIFEST, TABLES, Manifest
from dashboard.server.schema import applied_migrations, models_after, refuse_newer
from dashboard.server.upgrade import schema_lock

BATCH_ROWS = 500
# `migrate` or a heartbeat fills these, so an installation with rows only there counts as empty.
GENERATED_TABLES = frozenset({"auth_permission", "django_content_type", "jobs_process"})


def restore(path: Path, progress: Progress = no_progress) -> None:
    try:
        with ZipFile(path) as archive:
            _restore(archive, _checked_manifest(archive), progress)
    except (BadZipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise InputError(f"is not a whole OpAtlas backup: {error}", str(path)) from error


def _checked_manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise BadZipFile(f"it has no {MANIFEST}")
    if damaged := archive.testzip():
        raise BadZipFile(f"{damaged} is damaged")
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    refuse_newer(MigrationLoader(None), manifest.migrations, "the backup")
    return manifest


def _restore(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    with schema_lock():
        _drop_empty_tables()
        executor = MigrationExecutor(connection)
        for key in manifest.migrations:
            executor.loader.build_graph()
            if key not in executor.loader.applied_migrations:
                executor.migrate([key])
        # Files first: until the rows are in, the installation is empty and can be tried again.
        _read_files(archive, progress)
        models = models_after(manifest.migrations)
        with transaction.atomic(), connection.cursor() as cursor:
            for done, (table, columns) in enumerate(manifest.columns.items()):
                progress(done, len(models), table)
                with archive.open(f"{TABLES}{table}.jsonl") as lines:
                    _replace_rows(models[table], columns, lines)
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
        call_command("migrate", interactive=False, verbosity=0)


def _drop_empty_tables() -> None:
    migrations = applied_migrations()
    if not migrations:
        return
    models = models_after(migrations)
    if any(models[table]._base_manager.exists() for table in models.keys() - GENERATED_TABLES):
        raise InputError(
            "this installation has data, and a restore never overwrites any; "
            "point OPATLAS_HOME or DATABASE_URL at a new one"
        )
    with connection.schema_editor() as editor:
        for model in models.values():
            if not model._meta.auto_created:
                editor.delete_model(model)
        MigrationRecorder(connection).flush()


def _replace_rows(model: type[Model], columns: list[str], lines: Iterable[bytes]) -> None:
    """In SQL, because the ORM would overwrite `auto_now` fields with the present time."""
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[column] for column in columns]
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    names = ", ".join(quote(str(field.column)) for field in fields)
    rows = (
        [
            field.get_db_prep_save(field.to_python(value), connection)
            for field, value in zip(fields, json.loads(line), strict=True)
        ]
        for line in lines
    )
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        marks = ", ".join(["%s"] * len(fields))
        while batch := list(islice(rows, BATCH_ROWS)):
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", batch)


def _read_files(archive: ZipFile, progress: Progress) -> None:
    # A backup that was unpacked and packed again has entries for its folders too.
    files = (entry for entry in archive.infolist() if not entry.is_dir())
    entries = [entry for entry in files if entry.filename.startswith(FILES)]
    for done, entry in enumerate(entries):
        name = entry.filename.removeprefix(FILES)
        progress(done, len(entries), name)
        default_storage.delete(name)
        with archive.open(entry) as content:
            default_storage.save(name, File(content))
