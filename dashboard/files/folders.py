"""The files of a folder."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path


def walk(
    root: Path, suffixes: tuple[str, ...], file_links: bool = False
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file with its path below `root`, in order. A link may lead out, so it is skipped.

    `file_links` includes links to files, for a command that reads its own user's folder.
    """
    prefix = len(str(root).rstrip("/")) + 1
    pending = _listing(str(root))
    while pending:
        entry = pending.pop()
        if entry.is_dir(follow_symlinks=False):
            pending += _listing(entry.path)
        elif entry.name.lower().endswith(suffixes) and entry.is_file(follow_symlinks=file_links):
            yield entry.path[prefix:], entry


def _listing(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if is_visible(entry.name)]
    return sorted(visible, key=attrgetter("name"), reverse=True)


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
