"""Helpers for stored files, which work alike on the local disk and in an S3 bucket."""

import hashlib
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, TypeAlias
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.files.uploadedfile import UploadedFile
from filelock import FileLock

from dashboard.files.problems import InputError
from dashboard.phrases import say

Upload: TypeAlias = "UploadedFile[bytes]"

IN_USE = "in-use.lock"
NEW_FOLDER_SECONDS = 60  # a folder this young may not have been locked yet
UPLOAD_SECONDS = 24 * 3600  # Django spools uploads here too, and locks none


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the home, as the system's temporary folder is often too small for a trace."""
    with (
        TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as outer,
        FileLock(Path(outer, IN_USE)),
    ):
        folder = Path(outer, "scratch")
        folder.mkdir()
        yield folder


def delete_abandoned_scratch() -> None:
    """Deletes the scratch folders and spooled uploads that killed processes have left."""
    for path in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():
        with suppress(OSError):  # it is in use, or has just gone
            age = time.time() - path.stat().st_mtime
            if path.is_dir() and age > NEW_FOLDER_SECONDS:
                with FileLock(path / IN_USE, blocking=False):
                    shutil.rmtree(path)
            elif age > UPLOAD_SECONDS:
                path.unlink()


def require_storage() -> None:
    """For a command to call first, so that a bucket out of reach gets a message."""
    try:
        default_storage.listdir("")
    except Exception as error:  # each kind of storage has errors of its own
        raise InputError(f"the file storage cannot be used: {error}") from error


def stored_names(folder: str = "") -> Iterator[str]:
    """Every file below a folder of the storage."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (str(PurePosixPath(folder, name)) for name in sorted(files))
    for name in sorted(folders):
        yield from stored_names(str(PurePosixPath(folder, name)))


@contextmanager
def local_folder(folder: str) -> Iterator[Path]:
    """A stored folder on the local disk, downloaded first if need be. Do not write to it."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(folder))
        return
    with scratch_folder() as scratch:
        for name in stored_names(folder):
            _download(name, scratch / PurePosixPath(name).relative_to(folder))
        yield scratch


def _download(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as stored, path.open("wb") as local:
        shutil.copyfileobj(stored, local)


def store_content(folder: str, content: IO[bytes], suffix: str = "") -> str:
    """Names a file by its hash, so that a job that runs twice stores it once."""
    digest = hashlib.sha256()
    file = File(content)
    for chunk in file.chunks():
        digest.update(chunk)
    name = f"{folder}/{digest.hexdigest()}{suffix}"
    # The size is checked because a writer that was killed leaves a truncated file.
    if default_storage.exists(name) and default_storage.size(name) == file.size:
        return name
    return default_storage.save(name, file)


def store_uploads(folder: str, uploads: Iterable[Upload]) -> str:
    """Keeps the files of one request, under their own names, in a new folder below `folder`."""
    by_name: dict[str | None, Upload] = {}
    for upload in uploads:
        if by_name.setdefault(upload.name, upload) is not upload:
            message = say("is the name of two files; put them in folders, in one archive")
            raise InputError(message, str(upload.name))
    target = f"{folder}/{uuid4().hex}"
    try:
        for name, upload in by_name.items():
            default_storage.save(f"{target}/{name}", upload)
    except OSError:
        delete_folder(target)
        raise
    return target


def delete_folder(folder: str) -> None:
    if isinstance(default_storage, FileSystemStorage):
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
        return
    for name in list(stored_names(folder)):
        default_storage.delete(name)
