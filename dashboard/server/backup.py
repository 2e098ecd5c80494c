"""A backup is a zip of every table as JSON lines and every stored file, for any database.

It names the migrations that its tables have had, so a later release can restore and upgrade it.
"""

import fcntl
import json
import os
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model

from dashboard import __version__
from dashboard.progress import Progress, no_progress
from dashboard.server.schema import MigrationKey, applied_migrations, models_after
from dashboard.storage import stored_names

MANIFEST = "opatlas-backup.json"
TABLES = "tables/"
FILES = "files/"
PARTIAL = ".opatlas-partial"


class Manifest(msgspec.Struct, frozen=True):
    version: str
    migrations: list[MigrationKey]
    columns: dict[str, list[str]]  # by table, in the order of its rows' values


def back_up(path: Path, with_files: bool = True, progress: Progress = no_progress) -> None:
    """Safe while the server runs. The file appears only once it is whole."""
    _delete_abandoned(path.parent)
    with _replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        _write_tables(archive, progress)
        if with_files:  # after the tables, as a file is stored before its row
            _write_files(archive, progress)


def _delete_abandoned(folder: Path) -> None:
    """Deletes the partial files of killed backups. A running backup keeps its file locked."""
    for path in folder.glob(f"*{PARTIAL}"):
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    with NamedTemporaryFile(
        dir=path.parent, prefix=f"{path.name}.", suffix=PARTIAL, delete=False
    ) as partial:
        try:
            fcntl.flock(partial, fcntl.LOCK_EX)
            yield partial
            partial.flush()
            os.fsync(partial.fileno())
            Path(partial.name).replace(path)
        finally:
            Path(partial.name).unlink(missing_ok=True)


@contextmanager
def _snapshot() -> Iterator[None]:
    """A consistent, read-only view of the database that blocks no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


def _write_tables(archive: ZipFile, progress: Progress) -> None:
    with _snapshot():
        migrations = applied_migrations()
        models = models_after(migrations)
        columns = {table: _columns(model) for table, model in models.items()}
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(__version__, migrations, columns)))
        for done, (table, model) in enumerate(models.items()):
            progress(done, len(models), table)
            rows = model._base_manager.order_by("pk").values_list(*columns[table])
            with archive.open(f"{TABLES}{table}.jsonl", "w", force_zip64=True) as file:
                for row in rows.iterator(chunk_size=200):
                    file.write(json.dumps(row, default=_as_text).encode() + b"\n")


def _columns(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.local_concrete_fields if not field.generated]


def _as_text(value: object) -> str:
    """In the form that a field's `to_python` reads. Django's encoder would drop microseconds."""
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return str(msgspec.to_builtins(value))


def _write_files(archive: ZipFile, progress: Progress) -> None:
    names = list(stored_names())
    for done, name in enumerate(names):
        progress(done, len(names), name)
        with (
            suppress(FileNotFoundError),  # it expired meanwhile
            default_storage.open(name) as stored,
            archive.open(FILES + name, "w", force_zip64=True) as file,
        ):
            shutil.copyfileobj(stored, file)
