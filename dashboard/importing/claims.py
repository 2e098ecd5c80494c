"""Which importer takes each file behind a path: the path itself, a folder or an archive.

Opening every file of a checkout is most of the work of importing it again, so what each turned out
to be is remembered. Only that is: a file that an importer claims is read every time.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import msgspec
from django.conf import settings

from dashboard import __version__
from dashboard.files.archives import archive_stem, is_archive, unpack_tree
from dashboard.files.folders import walk
from dashboard.files.text import digest_of
from dashboard.importing.importers import Importer, SourceFile, importers

# A file's times are as coarse as this on some disks, so a newer file may change without them.
SETTLED_AFTER_NS = 2 * 10**9

Claim = tuple[Importer[Any], SourceFile]
Stamp = tuple[int, int, int, int]  # an edit can keep the size and restore mtime, but not ctime
Kinds = dict[bytes, tuple[Stamp, str | None]]  # by path within a folder, which may not be UTF-8


class Sorted(NamedTuple):
    claims: list[Claim]
    kinds: Kinds


def claim_files(given: SourceFile, scratch: Path) -> list[Claim]:
    if given.path.is_dir():
        return _claim_folder(given.path.resolve(), given.given)
    if is_archive(given.path):
        root = unpack_tree(given.path, Path(mkdtemp(dir=scratch)), given.name)
        return _sort_tree(root, archive_stem(given.path.name), given.given, {}).claims
    importer = next((each for each in importers if each.claims(given)), None)
    return [(importer, given)] if importer else []


def _claim_folder(root: Path, given: str) -> list[Claim]:
    """The memory is of this machine's paths, so it lies on its disk and not in the storage.

    If it is lost, damaged or cannot be written, an import is only slower.
    """
    key = ascii((root, __version__, [importer.kind for importer in importers]))
    memory = settings.OPATLAS_HOME / "cache" / "kinds" / digest_of(key.encode())
    known: Kinds = {}
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.msgpack.decode(memory.read_bytes(), type=Kinds)
    claims, kinds = _sort_tree(root, root.name, given, known)
    if kinds != known:
        with suppress(OSError):
            memory.parent.mkdir(parents=True, exist_ok=True)
            memory.write_bytes(msgspec.msgpack.encode(kinds))
    return claims


def _sort_tree(root: Path, origin: str, given: str, known: Kinds) -> Sorted:
    by_kind = {importer.kind: importer for importer in importers}
    suffixes = sum((importer.suffixes for importer in importers), (".txt",))
    found = Sorted([], {})
    for name, entry in walk(root, suffixes):
        status = entry.stat(follow_symlinks=False)
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        is_settled = time.time_ns() - status.st_ctime_ns >= SETTLED_AFTER_NS
        key = os.fsencode(name)
        known_stamp, kind = known.get(key, (None, None))
        if stamp != known_stamp:
            kind = _kind_of(SourceFile(Path(entry.path), name, root, origin, given))
        if is_settled:
            found.kinds[key] = stamp, kind
        if kind in by_kind:
            found.claims.append(
                (by_kind[kind], SourceFile(Path(entry.path), name, root, origin, given))
            )
    return found


def _kind_of(member: SourceFile) -> str | None:
    name = member.name.lower()
    offered = (each for each in importers if name.endswith((*each.suffixes, ".txt")))
    return next((each.kind for each in offered if each.claims(member)), None)
