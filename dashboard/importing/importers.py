"""What an app's `importers` module declares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from django_stubs_ext import StrOrPromise

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import KIB
from dashboard.progress import Progress, no_progress
from dashboard.registry import Registry

Parsed = TypeVar("Parsed")

HEAD_SIZE = 64 * KIB
STARTER = "starter"  # the release under which each app's starter/ folder is imported


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str  # for messages and for keeping: relative to `root`, or else as the user gave it
    root: Path | None = None  # the folder, unpacked archive or upload that it came in
    origin: str = ""  # the name of that folder or archive; "" for a file given by itself

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_SIZE)


@dataclass
class Batch:
    """One import: who asked for it, and what is wrong so far."""

    release: str = ""
    user: User | None = None
    progress: Progress = no_progress
    problems: list[Problem] = field(default_factory=list)  # something was left out
    warnings: list[Problem] = field(default_factory=list)  # imported whole, but worth a look
    included: set[Path] = field(default_factory=set)  # read for another file, as a header is

    def each(self, files: Sequence[SourceFile]) -> Iterator[SourceFile]:
        """Reports the progress as it goes."""
        for done, file in enumerate(files):
            self.progress(done, len(files), file.name)
            yield file

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        """An InputError ends the block, and the import goes on."""
        try:
            yield
        except InputError as error:
            self.problems += error.problems

    def report(self, as_data: Callable[[Problem], object]) -> dict[str, list[object]]:
        return {
            "problems": list(map(as_data, self.problems)),
            "warnings": list(map(as_data, self.warnings)),
        }


@dataclass(frozen=True)
class Imported:
    title: str
    url: str
    count: int  # of what the importer's `kind` names, whether or not it was stored before
    changed: bool


class Importer(Generic[Parsed]):
    kind: ClassVar[str]  # a plural: the key of its count in `opatlas import --json`
    label: ClassVar[StrOrPromise]
    description: ClassVar[StrOrPromise]  # the files it takes, for the upload page
    # Within a folder, it is offered only such names (and .txt). A file given by itself, any.
    suffixes: ClassVar[tuple[str, ...]]

    def claims(self, file: SourceFile) -> bool:
        """By content, and loosely: a malformed file of this kind should get `parse`'s message.

        The answer is remembered until the file changes, so it must rest on no other file.
        """
        raise NotImplementedError

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterable[Parsed]:
        """Does the slow work, and writes no row. The files are gone by the time of `store`."""
        for file in batch.each(files):
            with batch.noting_problems():
                yield self.parse_file(file, batch)

    def parse_file(self, file: SourceFile, batch: Batch) -> Parsed:
        raise NotImplementedError

    def store(self, parsed: Parsed, batch: Batch) -> Imported:
        """Runs in the import's one transaction. The same content again must change nothing."""
        raise NotImplementedError


importers: Registry[Importer[Any]] = Registry("importers")
