"""Reading releases back as engine values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Q

from dashboard.files.problems import InputError, Problem
from dashboard.names import squash
from dashboard.phrases import say
from ops_app.definitions.catalogue import README, Catalogue, Definition, Entry
from ops_app.definitions.diff import Change, diff_catalogues
from ops_app.definitions.lint import Finding, lint_tree
from ops_app.definitions.names import rank_names
from ops_app.definitions.porting import Ported, porting_report
from ops_app.definitions.usage import Usage
from ops_app.definitions.values import DefinitionFile
from ops_app.models import File, Release, StoredDefinition, Text

RELEASES_CACHED = 4  # in each process: enough for a diff beside everyday browsing


def pick_release(name: str, releases: Sequence[Release] | None = None) -> Release:
    """The release of that name, or with no name the default one."""
    releases = list(Release.objects.by_precedence()) if releases is None else releases
    for release in releases:
        if name in ("", release.name):
            return release
    if not releases:
        raise InputError(say("no operators have been imported yet"))
    raise InputError(
        say(
            "there is no release {name}; there are: {releases}",
            name=name,
            releases=", ".join(map(str, releases)),
        )
    )


def catalogue_of(release: Release) -> Catalogue:
    return _catalogue(release, release.digest)


@lru_cache(RELEASES_CACHED)
def _catalogue(release: Release, digest: str) -> Catalogue:
    return Catalogue(release.definitions.unpacked())


def port_release(release: Release, source: str, target: str, usage: Usage | None) -> list[Ported]:
    if usage is None:
        return _port_all(release, release.digest, source, target)
    return porting_report(catalogue_of(release), source, target, usage)


@lru_cache(RELEASES_CACHED)
def _port_all(release: Release, digest: str, source: str, target: str) -> list[Ported]:
    return porting_report(catalogue_of(release), source, target)


class FileFinding(NamedTuple):
    finding: Finding
    tree: str


def lint_release(release: Release) -> list[FileFinding]:
    return _findings(release, release.digest)


@lru_cache(RELEASES_CACHED)
def _findings(release: Release, digest: str) -> list[FileFinding]:
    """Of the C++. An ops-info file is nobody's to mend, unless it could not be read."""
    by_file: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for entry in catalogue_of(release).entries.values():
        for each in entry.definitions:
            if not each.installed:
                by_file[each.tree, each.operator.file].append(each)
    trees: dict[str, list[DefinitionFile]] = defaultdict(list)
    for file in release.files.order_by("tree", "path"):
        trees[file.tree].append(file.reading(by_file[file.tree, file.path]))
    return [FileFinding(found, tree) for tree, files in trees.items() for found in lint_tree(files)]


def unread_files(*releases: Release) -> list[tuple[File, Problem]]:
    files = File.objects.filter(release__in=releases, has_problem=True).select_related("release")
    listed = files.order_by("release", "tree", "path")
    return [(file, problem) for file in listed if (problem := file.reading().problem)]


def diff_releases(old: Release, new: Release) -> list[Change]:
    unread = {file.path for file, _ in unread_files(old, new)}
    return diff_catalogues(catalogue_of(old), catalogue_of(new), unread)


class Found(NamedTuple):
    entry: Entry
    release: Release
    releases: list[Release]  # all that have the name


def find_operator(name: str, release_name: str = "") -> Found | None:
    """Takes any spelling. With no release, it looks in the first by precedence that has it."""
    named = StoredDefinition.objects.filter(key=squash(name))
    releases = list(Release.objects.filter(pk__in=named.values("release")).by_precedence())
    release = next((each for each in releases if release_name in ("", each.name)), None)
    entry = release and Catalogue(named.filter(release=release).unpacked()).get(name)
    return Found(entry, release, releases) if release and entry else None


def find_entry(name: str) -> Entry | None:
    found = find_operator(name)
    return found.entry if found else None


def find_entries(names: Iterable[str]) -> dict[str, tuple[Entry, Release]]:
    """By the name asked for, from the first release that has it. Real data hides the starter's."""
    names = set(names)
    releases = list(Release.objects.by_precedence())
    releases = [each for each in releases if not each.is_starter] or releases
    named = StoredDefinition.objects.filter(key__in=set(map(squash, names)), release__in=releases)
    places = {release.pk: place for place, release in enumerate(releases)}
    rows = sorted((places[r], key, pk) for r, key, pk in named.values_list("release", "key", "pk"))
    first: dict[str, int] = {}
    chosen = [pk for place, key, pk in rows if first.setdefault(key, place) == place]
    catalogue = Catalogue(StoredDefinition.objects.filter(pk__in=chosen).unpacked())
    return {name: (e, releases[first[e.key]]) for name in names if (e := catalogue.get(name))}


def search_names(query: str) -> list[str]:
    """Among all releases, the closest first."""
    return rank_names(query, _names(tuple(Release.objects.order_by("pk").values_list("digest"))))


@lru_cache(1)
def _names(digests: tuple[object, ...]) -> dict[str, str]:
    return dict(StoredDefinition.objects.order_by("key").values_list("name", "key").distinct())


def find_text(release: Release, tree: str, path: str) -> Text | None:
    """A definition's source, or the README above it."""
    files = release.files.filter(tree=tree)
    if path.endswith(README):
        beside = files.filter(path__startswith=f"{path.removesuffix(README)}op_")
        return Text.objects.filter(pk__in=beside.values("readme")).first()
    return Text.objects.filter(pk__in=files.filter(path=path).values("source")).first()


class TreeSummary(NamedTuple):
    name: str
    files: int
    unread: int


def trees_of(releases: Iterable[Release]) -> dict[int, list[TreeSummary]]:
    """By release."""
    counted = (
        File.objects.filter(release__in=releases)
        .values_list("release", "tree")
        .annotate(files=Count("pk"), unread=Count("pk", filter=Q(has_problem=True)))
    )
    trees = defaultdict(list)
    for release, tree, files, unread in counted.order_by("tree"):
        trees[release].append(TreeSummary(tree, files, unread))
    return trees
