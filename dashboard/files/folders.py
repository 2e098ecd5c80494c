"""The files of a folder or an archive."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from dashboard.files.archives import unpack

ARCHIVE_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".zip")


def archive_stem(name: str) -> str:
    return next((name[: -len(s)] for s in ARCHIVE_SUFFIXES if name.lower().endswith(s)), name)


def unpack_tree(archive: Path, folder: Path, name: str) -> Path:
    """Gives the root: a checkout's archive wraps all in a folder that is named for its version."""
    unpack(archive, folder, name)
    top = [path for path in folder.iterdir() if _is_visible(path.name)]
    return top[0] if len(top) == 1 and top[0].is_dir() else folder


def walk(root: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file with its path below `root`, in order. Links may lead out, so none is followed."""
    prefix = len(str(root).rstrip("/")) + 1
    pending = _listing(str(root))
    while pending:
        entry = pending.pop()
        if entry.is_dir(follow_symlinks=False):
            pending += _listing(entry.path)
        elif entry.name.lower().endswith(suffixes) and entry.is_file(follow_symlinks=False):
            yield entry.path[prefix:], entry


def _listing(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if _is_visible(entry.name)]
    return sorted(visible, key=attrgetter("name"), reverse=True)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
