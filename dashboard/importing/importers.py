"""What an app's `importers` module declares."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from django.db.models import Model, QuerySet
from django_stubs_ext import StrOrPromise

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import KIB, decode_start
from dashboard.progress import Progress, no_progress
from dashboard.registry import Registry

Parsed = TypeVar("Parsed")
Row = TypeVar("Row", bound=Model)

HEAD_SIZE = 64 * KIB
STARTER = "starter"  # the release under which each app's starter/ folder is imported


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str  # for messages and for keeping: relative to `root`, or else as the user gave it
    root: Path | None = None  # the folder, unpacked archive or upload that it came in
    origin: str = ""  # the name of that folder or archive; "" for a file given by itself
    given: str = ""  # the absolute path that the user named; "" for an upload, which has none

    @property
    def location(self) -> str:
        """Its identity: a file imported from the same location again updates what it made."""
        return f"{self.given}/{self.name}" if self.given and self.origin else self.given

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_SIZE)

    @cached_property
    def head_text(self) -> str:
        """The start of the file as text, or "" if it is no text."""
        return decode_start(self.head)


class OnClash(StrEnum):
    """What to do when something stored has the name of what is imported from elsewhere."""

    ASK = "ask"
    REPLACE = "replace"
    KEEP_BOTH = "keep_both"


class Predecessor(NamedTuple, Generic[Row]):
    row: Row | None  # None if the file is to be added beside what is stored
    needs_consent: bool = False


@dataclass
class Batch:
    """One import: who asked for it, and what is wrong so far."""

    release: str = ""
    user: User | None = None
    progress: Progress = no_progress
    on_clash: OnClash = OnClash.ASK
    make_default: bool = False  # the user wants its rule set and release to be the defaults
    agreed: Collection[str] = ()  # the keys of the questions that the user answered with "replace"
    processes: int = 1  # that an importer may fork; it must be 1 in a Celery worker
    problems: list[Problem] = field(default_factory=list)  # something was left out
    warnings: list[Problem] = field(default_factory=list)  # imported whole, but worth a look
    included: set[Path] = field(default_factory=set)  # read for another file, as a header is

    def predecessor(
        self, location: str, stored: QuerySet[Row], **same_name: object
    ) -> Predecessor[Row]:
        """The row that a file updates, among `stored`, whose model has a `location` field.

        That is the row from the same location. A row that only has the same name is left alone
        if it is known to be from another location; if that is not known, the user is asked.
        """
        if location and (row := stored.filter(location=location).first()):
            return Predecessor(row)
        if self.on_clash is OnClash.KEEP_BOTH:
            return Predecessor(None)
        if location and self.on_clash is OnClash.ASK:
            stored = stored.filter(location="")
        namesake = stored.filter(**same_name).first()
        return Predecessor(namesake, needs_consent=namesake is not None)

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
class Changes:
    """The names of the operators, cases, rules and so on that an import touches."""

    added: Sequence[str] = ()
    updated: Sequence[str] = ()
    removed: Sequence[str] = ()

    @classmethod
    def between(cls, old: Mapping[str, object], new: Mapping[str, object]) -> Self:
        return cls(
            [name for name in new if name not in old],
            [name for name in new if name in old and new[name] != old[name]],
            [name for name in old if name not in new],
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.updated or self.removed)


@dataclass(frozen=True)
class Imported:
    title: str
    url: str
    count: int  # of what the importer's `kind` names, whether or not it was stored before
    changes: Changes
    # It overwrote something that is not known to be from the same location. Unless the user has
    # agreed, the write is rolled back, and `changes` is shown to them as a preview.
    needs_consent: bool = False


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
