"""What is worked out from a whole release: its index, its findings, a porting report, a diff.

Each reads every definition, so it is done once for the release's content, and kept on disk.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, wraps
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from django.core.cache import caches
from django.db.models import Exists, OuterRef, Q

from dashboard.files.text import digest_of
from ops_app.catalogue.engine.diff import Change, diff_catalogues, in_order
from ops_app.catalogue.engine.index import Index
from ops_app.catalogue.engine.lint import Finding, lint_tree
from ops_app.catalogue.engine.porting import USUAL_MOVE, Ported, port_all, port_listed
from ops_app.catalogue.engine.usage import Usage
from ops_app.catalogue.models import ROWS_PER_STATEMENT, Release
from ops_app.catalogue.releases import catalogue_of, predecessor, unread_files

KEPT_IN_MEMORY = 12  # in each process

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class _OvertakenError(Exception):
    """An import changed a release while it was being read, so the result must not be kept."""


@cache
def _code_digest() -> str:
    """So that nothing that other code made is served, even within one version."""
    files = (Path(__file__), *sorted(Path(__file__).parent.glob("engine/*.py")))
    return digest_of(b"".join(file.read_bytes() for file in files))


@lru_cache(KEPT_IN_MEMORY)
def recall(key: str, work: Callable[..., object], arguments: tuple[object, ...]) -> Any:
    """From this process, the disk, or the definitions. A failing disk only makes it slower."""
    result = None
    with suppress(Exception):  # unpickling a damaged file may raise anything
        result = caches["reports"].get(key)
    if result is None:
        result = work(*arguments)
        if not all(each.is_current() for each in arguments if isinstance(each, Release)):
            raise _OvertakenError
        with suppress(OSError):
            caches["reports"].set(key, result)
    return result


def _kept(work: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a function of releases and strings."""

    @wraps(work)
    def keeping(*arguments: *Arguments) -> Result:
        content = [each.digest if isinstance(each, Release) else each for each in arguments]
        key = digest_of(ascii((_code_digest(), work.__name__, content)).encode())
        try:
            result: Result = recall(key, work, arguments)
        except _OvertakenError:
            result = work(*arguments)
        return result

    return keeping


def prepare(release: Release) -> None:
    """After an import, so that nobody waits for what the pages open with."""
    index_of(release)
    lint_release(release)
    port_release(release, *USUAL_MOVE)
    diff_releases(predecessor(release, Release.objects.by_precedence()), release)


@_kept
def index_of(release: Release) -> Index:
    return Index(release.definitions.entries())


def port_release(
    release: Release, source: str, target: str, usage: Usage | None = None
) -> list[Ported]:
    """For the operators of `usage`, or else for all that are known to run on `source`."""
    if usage is None:
        return _port_whole(release, source, target)
    return port_listed(catalogue_of(release, usage), source, target, usage)


@_kept
def _port_whole(release: Release, source: str, target: str) -> list[Ported]:
    return port_all(release.definitions.entries(), source, target)


class FileFinding(NamedTuple):
    finding: Finding
    tree: str


@_kept
def lint_release(release: Release) -> list[FileFinding]:
    """Of the C++. An ops-info file is nobody's to mend, unless it could not be read."""
    files = release.files.filter(Q(source__isnull=False) | Q(has_problem=True))
    rows = files.order_by("tree", "path").prefetch_related("definitions")
    return [
        FileFinding(finding, tree)
        for tree, members in groupby(rows.iterator(ROWS_PER_STATEMENT), lambda row: row.tree)
        for finding in lint_tree(
            row.reading(each.unpacked() for each in row.definitions.all()) for row in members
        )
    ]


@_kept
def diff_releases(old: Release, new: Release) -> list[Change]:
    """Reads only the operators whose files differ, and only a few at a time."""
    unread = {file.path for file, _ in unread_files(old, new)}
    names = sorted(_defined_otherwise(old, new) | _defined_otherwise(new, old))
    changes: list[Change] = []
    for start in range(0, len(names), ROWS_PER_STATEMENT):
        some = names[start : start + ROWS_PER_STATEMENT]
        before, after = (each.definitions.filter(key__in=some).catalogue() for each in (old, new))
        changes += diff_catalogues(before, after, unread)
    return in_order(changes)


def _defined_otherwise(ours: Release, theirs: Release) -> set[str]:
    """The keys of what we define in a file that they do not have as it is."""
    same = {field: OuterRef(f"file__{field}") for field in ("tree", "path", "digest")}
    differing = ours.definitions.exclude(Exists(theirs.files.filter(**same)))
    return set(differing.values_list("key", flat=True))
