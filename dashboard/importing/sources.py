"""The files behind a path that a user gave: itself, or those of a folder or an archive."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from dashboard.files.archives import is_archive, unpack
from dashboard.importing.importers import SourceFile

ARCHIVE_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".zip")


def expand(given: SourceFile, suffixes: tuple[str, ...], scratch: Path) -> list[SourceFile]:
    if given.path.is_dir():
        root = given.path.resolve()
        return list(_walk(root, root.name, suffixes))
    if not is_archive(given.path):
        return [given]
    root = Path(mkdtemp(dir=scratch))
    unpack(given.path, root, given.name)
    # A checkout's archive wraps everything in one folder, whose name changes with the version.
    top = [path for path in root.iterdir() if _is_visible(path.name)]
    if len(top) == 1 and top[0].is_dir():
        root = top[0]
    return list(_walk(root, _without_suffix(given.path.name), suffixes))


def _without_suffix(name: str) -> str:
    return next((name[: -len(s)] for s in ARCHIVE_SUFFIXES if name.lower().endswith(s)), name)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _walk(root: Path, origin: str, suffixes: tuple[str, ...]) -> Iterator[SourceFile]:
    """In order of name. Links are not followed, as they may lead out of the tree."""
    prefix = len(str(root).rstrip("/")) + 1

    def visit(folder: str) -> Iterator[SourceFile]:
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if _is_visible(e.name)), key=lambda e: e.name)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from visit(entry.path)
            elif entry.name.lower().endswith(suffixes) and entry.is_file(follow_symlinks=False):
                yield SourceFile(Path(entry.path), entry.path[prefix:], root, origin)

    return visit(str(root))
