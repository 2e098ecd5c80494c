"""The files that an evaluation may read: those inside one folder, and no others."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cpp_eval.errors import CppError
from cpp_eval.limits import MAX_FILE_BYTES
from cpp_eval.preprocessing.lexing import code_lines
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of, read_bytes
from dashboard.phrases import say

# Where builds keep shared headers, below any folder that encloses the source.
INCLUDE_FOLDERS = ("", "inc", "include", "common/inc", "common/include")


class Source(NamedTuple):
    path: Path  # absolute
    name: str  # what messages call it
    lines: list[bytes]
    digest: str


def source_of(content: bytes, name: str, path: Path | None = None) -> Source:
    return Source(path or Path(name), name, code_lines(content, name), digest_of(content))


def enclosing_checkout(path: Path) -> Path:
    """The top of the C++ project that holds `path`, or else the folder of `path` itself."""
    start = (path if path.is_dir() else path.parent).resolve()
    for folder in (start, *start.parents):
        if (folder / "CMakeLists.txt").is_file() and any(
            (folder / marker).exists() for marker in (".git", "LICENSE")
        ):
            return folder
    return start


class SourceTree:
    """Names are relative to `root`. Headers must lie inside `within`, which defaults to it."""

    def __init__(self, root: Path, within: Path | None = None) -> None:
        self.root = root.resolve()
        self.within = within.resolve() if within else self.root
        self._real_folders: dict[str, str] = {}
        self._headers: dict[Path, Source | None] = {}

    def name(self, path: Path) -> str:
        name = str(path).removeprefix(f"{self.root}/")
        return os.path.relpath(path, self.root) if name.startswith("/") or ".." in name else name

    def holds(self, path: Path) -> bool:
        return self._is_below(os.path.realpath(path))

    def _is_below(self, real_path: str) -> bool:
        return f"{real_path}/".startswith(str(self.within).rstrip("/") + "/")

    def locate(self, path: Path) -> Path:
        """An absolute path that keeps the file's own name, even where that is a link."""
        folder, name = os.path.split(path.absolute())
        return Path(f"{self._real_folder(folder)}/{name}")

    def _real_folder(self, folder: str) -> str:
        """`os.path.realpath`, without looking at the same parents again for each file."""
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            is_plain = name not in ("", "..") and not os.path.islink(folder)  # noqa: PTH114
            real = f"{self._real_folder(parent)}/{name}" if is_plain else os.path.realpath(folder)
            self._real_folders[folder] = real.rstrip("/")
        return self._real_folders[folder]

    def read(self, path: Path) -> Source:
        """`path` is as `locate` gives it."""
        name = self.name(path)
        if not (self.holds(path) if path.is_symlink() else self._is_below(str(path))):
            raise InputError(say("lies, or links to a file, outside the folder that is read"), name)
        size = MAX_FILE_BYTES
        with suppress(OSError):  # reading it will say what is wrong
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise InputError(say("is not an ordinary file"), name)
            size = min(size, status.st_size)
        return source_of(read_bytes(path, size, name), name, path)

    def find_header(self, name: str, includer: Source, looked_at: dict[str, str]) -> Source | None:
        """Notes in `looked_at` the digest of what it finds, and "" for each place without it."""
        if "\0" in name or not self.holds(includer.path.parent / name):
            raise CppError(
                say('#include "{name}" points outside the folder that is being read', name=name)
            )
        for path in self._places(name, includer.path.parent):
            if path not in self._headers:
                readable = self.holds(path) and os.path.isfile(path)  # noqa: PTH113 (never raises)
                self._headers[path] = self.read(path.resolve()) if readable else None
            header = self._headers[path]
            looked_at[self.name(path)] = header.digest if header else ""
            if header:
                return header
        return None

    def _places(self, name: str, folder: Path) -> Iterator[Path]:
        yield folder / name
        if not name.startswith("."):
            for above in (folder, *folder.parents):
                if above.is_relative_to(self.within):
                    yield from (above / shared / name for shared in INCLUDE_FOLDERS)
