"""Which importer takes each file behind a path: the path itself, a folder or an archive.

Opening a checkout's thousands of files to tell their kinds would be most of the work of importing
it again. So each file's kind is cached with its `stat`, as git does for its index.
"""

import time
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from dashboard import caching
from dashboard.files.archives import archive_stem, is_archive, unpack_tree
from dashboard.files.folders import walk
from dashboard.importing.importers import Importer, SourceFile, importers

# Some disks keep times this coarsely, so a newer file could change again with no new time.
SETTLED_AFTER_NS = 2 * 10**9

Claim = tuple[Importer[Any], SourceFile]
Stamp = tuple[int, int, int, int]  # an edit can keep the size and restore mtime, but not ctime
Kinds = dict[str, tuple[Stamp, str | None]]  # by path within a folder


def claim_files(given: SourceFile, scratch: Path) -> list[Claim]:
    if given.path.is_dir():
        root = given.path.resolve()
        key = ("file kinds", root, [importer.kind for importer in importers])
        known = caching.peek(key) or {}
        claims, kinds = _claim_tree(root, root.name, given.given, known)
        if kinds != known and given.given == str(root):  # a clone is gone after the import
            caching.put(key, kinds)
        return claims
    if is_archive(given.path):
        root = unpack_tree(given.path, Path(mkdtemp(dir=scratch)), given.name)
        return _claim_tree(root, archive_stem(given.path.name), given.given, {})[0]
    importer = next((each for each in importers if each.claims(given)), None)
    return [(importer, given)] if importer else []


def _claim_tree(root: Path, origin: str, given: str, known: Kinds) -> tuple[list[Claim], Kinds]:
    by_kind = {importer.kind: importer for importer in importers}
    suffixes = sum((importer.suffixes for importer in importers), (".txt",))
    claims: list[Claim] = []
    kinds: Kinds = {}
    for name, entry in walk(root, suffixes):
        status = entry.stat(follow_symlinks=False)
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        is_settled = time.time_ns() - status.st_ctime_ns >= SETTLED_AFTER_NS
        known_stamp, kind = known.get(name, (None, None))
        if stamp != known_stamp:
            kind = _kind_of(SourceFile(Path(entry.path), name, root, origin, given))
        if is_settled:
            kinds[name] = stamp, kind
        if kind in by_kind:
            claims.append((by_kind[kind], SourceFile(Path(entry.path), name, root, origin, given)))
    return claims, kinds


def _kind_of(member: SourceFile) -> str | None:
    name = member.name.lower()
    offered = (each for each in importers if name.endswith((*each.suffixes, ".txt")))
    return next((each.kind for each in offered if each.claims(member)), None)
