"""Unpacks zip and tar archives, refusing bombs and entries that point outside."""

import lzma
import posixpath
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from dashboard.files.folders import is_visible
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, MIB, format_size
from dashboard.phrases import say

ARCHIVE_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".zip")

MAX_ENTRIES = 500_000
MAX_UNPACKED = 64 * GIB
# An archive may always unpack to FREE_UNPACKED, and past that to MAX_RATIO times its own size.
FREE_UNPACKED = 256 * MIB
MAX_RATIO = 200

DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, OSError)
UNSUPPORTED = (RuntimeError, KeyError)  # a password, a rare compression, a link to nothing


class Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for what is not a regular file
    link: str = ""


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def is_archive(path: Path) -> bool:
    try:
        return _is_zip(path) or tarfile.is_tarfile(path)
    except DAMAGE:
        return False


def archive_stem(name: str) -> str:
    return next((name[: -len(s)] for s in ARCHIVE_SUFFIXES if name.lower().endswith(s)), name)


def unpack_tree(archive: Path, folder: Path, name: str) -> Path:
    """Gives the root: a checkout's archive wraps all in a folder that is named for its version."""
    unpack(archive, folder, name)
    top = [path for path in folder.iterdir() if is_visible(path.name)]
    return top[0] if len(top) == 1 and top[0].is_dir() else folder


def unpack(path: Path, folder: Path, name: str) -> None:
    """Writes the regular files into `folder`. Links inside the archive are left out."""
    try:
        if _is_zip(path):
            with zipfile.ZipFile(path) as archive:
                _extract(list(_checked(_zip_entries(archive), path, name)), folder)
        else:
            with tarfile.open(path) as tar:
                _extract(_checked(_tar_entries(tar), path, name), folder)
    except (*DAMAGE, *UNSUPPORTED) as error:
        raise InputError(say("cannot be unpacked: {cause}", cause=error), name) from error


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")  # as some Windows tools write it
        if stat.S_ISLNK(info.external_attr >> 16):
            with archive.open(info) as target:
                yield Entry(name, 0, None, target.read(4096).decode(errors="replace"))
        else:
            opener = None if name.endswith("/") else partial(archive.open, info)
            yield Entry(name, info.file_size, opener)


def _tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    for info in archive:
        opener = partial(archive.extractfile, info) if info.isfile() or info.islnk() else None
        size = archive.getmember(info.linkname).size if info.islnk() else info.size
        yield Entry(info.name, size, opener, info.linkname if info.issym() else "")


def _checked(entries: Iterator[Entry], path: Path, name: str) -> Iterator[Entry]:
    limit = min(MAX_UNPACKED, max(FREE_UNPACKED, MAX_RATIO * path.stat().st_size))
    total = 0
    for count, entry in enumerate(entries, 1):
        total += entry.size
        if total > limit:
            raise InputError(
                say("unpacks to more than its limit of {limit}", limit=format_size(limit)), name
            )
        if count > MAX_ENTRIES:
            raise InputError(
                say("has more than the limit of {limit:,} entries", limit=MAX_ENTRIES), name
            )
        target = posixpath.join(posixpath.dirname(entry.name), entry.link)
        if _is_outside(entry.name) or _is_outside(target):
            raise InputError(
                say("has an entry that points outside it: {entry}", entry=entry.name), name
            )
        yield entry


def _is_outside(name: str) -> bool:
    return posixpath.normpath(name).split("/")[0] in ("", "..")


def _extract(entries: Iterable[Entry], folder: Path) -> None:
    for entry in entries:
        if entry.open and (source := entry.open()):
            target = folder / posixpath.normpath(entry.name)
            target.parent.mkdir(parents=True, exist_ok=True)
            with source, target.open("wb") as file:
                shutil.copyfileobj(source, file)
