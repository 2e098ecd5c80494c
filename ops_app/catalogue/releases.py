"""Reading releases back as engine values."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Count, Q

from dashboard.files.problems import InputError, Problem
from dashboard.names import normalise
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import README, Catalogue, Entry
from ops_app.catalogue.engine.names import key_inside, rank_names
from ops_app.catalogue.models import File, Release, StoredDefinition, Text


def pick_release(name: str, releases: Sequence[Release] | None = None) -> Release:
    """The release of that name, or with no name the default one."""
    releases = list(Release.objects.by_precedence()) if releases is None else releases
    for release in releases:
        if name in ("", release.name):
            return release
    if not releases:
        raise InputError(say("no operators have been imported yet"))
    names = ", ".join(map(str, releases))
    raise InputError(say("there is no release {name}; there are: {names}", name=name, names=names))


def larger_releases(release: Release, releases: Sequence[Release]) -> list[Release]:
    """A few files imported with no name become the default, and must not seem to be all."""
    if release.is_named:
        return []
    count = release.operator_count
    return [each for each in releases if each.operator_count > count and not each.is_starter]


def predecessor(release: Release, releases: Iterable[Release]) -> Release:
    """What a diff starts from: the first other one that is real, or else the release itself."""
    others = (each for each in releases if each != release and not each.is_starter)
    return next((each for each in others if not _are_unlike(each, release)), release)


def _are_unlike(*pair: Release) -> bool:
    """Whether one is a few files with no name, beside which all the rest would seem removed."""
    few, many = sorted(pair, key=attrgetter("operator_count"))
    return not few.is_named and 2 * few.operator_count <= many.operator_count


def _keys(names: Iterable[str]) -> set[str]:
    return {key for name in names for key in (normalise(name), key_inside(name))}


def catalogue_of(release: Release, names: Iterable[str] | None = None) -> Catalogue:
    """Whole, or of what these names of operators or APIs may stand for."""
    if names is None:
        return release.definitions.catalogue()
    return release.definitions.filter(key__in=_keys(names)).catalogue()


def releases_having(names: Collection[str]) -> list[Release]:
    """Those with any of these operators, by precedence."""
    named = StoredDefinition.objects.filter(key__in=_keys(names))
    return list(Release.objects.filter(pk__in=named.values("release")).by_precedence())


def unread_files(*releases: Release) -> list[tuple[File, Problem]]:
    files = File.objects.filter(release__in=releases, has_problem=True).select_related("release")
    listed = files.order_by("release", "tree", "path")
    return [(file, problem) for file in listed if (problem := file.reading().problem)]


class Found(NamedTuple):
    entry: Entry
    release: Release
    releases: list[Release]  # all that have the name


def find_operator(name: str, release_name: str = "") -> Found | None:
    """Takes any spelling. With no release, it looks in the first by precedence that has it."""
    named = StoredDefinition.objects.filter(key=normalise(name))
    releases = list(Release.objects.filter(pk__in=named.values("release")).by_precedence())
    release = next((each for each in releases if release_name in ("", each.name)), None)
    entry = release and named.filter(release=release).catalogue().get(name)
    return Found(entry, release, releases) if release and entry else None


def find_entry(name: str) -> Entry | None:
    found = find_operator(name)
    return found.entry if found else None


def find_entries(names: Iterable[str]) -> dict[str, tuple[Entry, Release]]:
    """By the name asked for, from the first release that has it. Real data hides the starter's."""
    names = set(names)
    releases = list(Release.objects.by_precedence())
    releases = [each for each in releases if not each.is_starter] or releases
    named = StoredDefinition.objects.filter(
        key__in=set(map(normalise, names)), release__in=releases
    )
    places = {release.pk: place for place, release in enumerate(releases)}
    rows = sorted((places[r], key, pk) for r, key, pk in named.values_list("release", "key", "pk"))
    first: dict[str, int] = {}
    chosen = [pk for place, key, pk in rows if first.setdefault(key, place) == place]
    catalogue = StoredDefinition.objects.filter(pk__in=chosen).catalogue()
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
