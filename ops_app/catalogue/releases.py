"""Reading releases back as engine values."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, Value

from dashboard.files.problems import InputError, Problem
from dashboard.names import normalise
from dashboard.phrases import say
from ops_app.catalogue.caching import cached_by_content
from ops_app.catalogue.engine.catalogue import README, Catalogue, Entry
from ops_app.catalogue.engine.grids import Standing, standings, undeclared_offers
from ops_app.catalogue.engine.index import Index
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Layers, Part, Subject
from ops_app.catalogue.engine.names import key_inside, rank_names
from ops_app.catalogue.engine.profiles import apis_by_kernel
from ops_app.catalogue.engine.support import Kind
from ops_app.catalogue.models import CitedFile, File, Release, StoredDefinition, Text

RELEASES_KEPT = 4  # with their layers decoded


def pick_release(name: str, releases: Sequence[Release] | None = None) -> Release:
    """The release that has or had that name, or with no name the default one."""
    releases = list(Release.objects.by_precedence()) if releases is None else releases
    if release := _find_release(name, releases):
        return release
    if not releases:
        raise InputError(say("no operators have been imported yet"))
    names = ", ".join(map(str, releases))
    raise InputError(say("there is no release {name}; there are: {names}", name=name, names=names))


def _find_release(name: str, releases: Sequence[Release]) -> Release | None:
    named = (each for each in releases if name in ("", each.name))
    renamed = (each for each in releases if name in each.former_names)
    return next(named, None) or next(renamed, None)


@cached_by_content
def index_of(release: Release) -> Index:
    judge = Judge(layers_of(release))
    return Index(release.definitions.entries(), lambda entry: undeclared_offers(judge, entry))


@cached_by_content
def standings_of(release: Release, kind: Kind, chip: str, dtype: str) -> list[Standing]:
    return standings(layers_of(release), kind, chip, dtype)


@cached_by_content
def kernel_users(release: Release) -> dict[str, list[str]]:
    return apis_by_kernel(layers_of(release))


def search_layers(query: str) -> list[tuple[Subject, Release]]:
    """APIs and calls of any release, each from the first that has it."""
    found: dict[Subject, Release] = {}
    for release in _searched_releases()[:RELEASES_KEPT]:
        for subject in layers_of(release).search(query):
            found.setdefault(subject, release)
    return list(found.items())


def layers_of(release: Release) -> Layers:
    return _layers(release, release.digest, release.is_starter)


@lru_cache(RELEASES_KEPT)  # decoding op-plugin takes as long as a page may
def _layers(release: Release, digest: str, is_starter: bool) -> Layers:
    def find_operator(name: str) -> Entry | None:
        return release.definitions.filter(key=normalise(name)).catalogue().get(name)

    def parts() -> list[Part]:
        return [Part(row.tree, row.unpacked()) for row in release.repositories.order_by("pk")]

    predates_apis = not is_starter and release.files.filter(predates_apis=True).exists()
    return Layers(find_operator, parts, predates_apis, is_starter)


def release_knowing(names: Collection[str], release_name: str = "") -> Release:
    """The release of that name. With none, the first that knows a name, or else the default."""
    if release_name:
        return pick_release(release_name)
    releases = list(Release.objects.by_precedence())
    knowing = (each for each in releases if any(map(layers_of(each).find, names)))
    return next(knowing, None) or pick_release("", releases_having(names) or releases)


def _keys(names: Iterable[str]) -> set[str]:
    return {key for name in names for key in (normalise(name), key_inside(name))}


def catalogue_of(release: Release, names: Iterable[str] | None = None) -> Catalogue:
    """The whole release, or only the operators that these operator or API names may mean."""
    if names is None:
        return release.definitions.catalogue()
    return release.definitions.filter(key__in=_keys(names)).catalogue()


def releases_having(names: Collection[str]) -> list[Release]:
    """The releases that have any of these operators, the default first."""
    named = StoredDefinition.objects.filter(key__in=_keys(names))
    return list(Release.objects.filter(pk__in=named.values("release")).by_precedence())


def unread_files(*releases: Release) -> list[tuple[File, Problem]]:
    files = File.objects.filter(release__in=releases, has_problem=True).select_related("release")
    listed = files.order_by("release", "tree", "path")
    return [(file, problem) for file in listed if (problem := file.reading().problem)]


class Found(NamedTuple):
    entry: Entry
    release: Release
    releases: list[Release]  # all that have the operator


def find_operator(name: str, release_name: str = "") -> Found | None:
    """Takes any spelling. With no release named, the first release that has it answers."""
    named = StoredDefinition.objects.filter(key=normalise(name))
    has_it = Exists(named.filter(release=OuterRef("pk")))
    stored = list(Release.objects.by_precedence().annotate(has_it=has_it))
    releases: list[Release] = [each for each in stored if each.has_it]
    release = _find_release(release_name, stored if release_name else releases)
    entry = release and named.filter(release=release).catalogue().get(name)
    return Found(entry, release, releases) if release and entry else None


def find_entry(name: str) -> Entry | None:
    found = find_operator(name)
    return found.entry if found else None


def find_entries(names: Iterable[str]) -> dict[str, tuple[Entry, Release]]:
    """Each name's entry, from the first release that has it."""
    names = set(names)
    releases = _searched_releases()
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
    """Operators of any release, the closest first."""
    return rank_names(query, _keys_by_name(*_searched_releases()))


def _searched_releases() -> list[Release]:
    """The starter set's operators are made up, so they count only until real ones are imported."""
    releases = list(Release.objects.by_precedence())
    return [each for each in releases if not each.is_starter] or releases


@cached_by_content
def _keys_by_name(*releases: Release) -> dict[str, str]:
    definitions = StoredDefinition.objects.filter(release__in=releases)
    return dict(definitions.order_by("key").values_list("name", "key").distinct())


def find_text(release: Release, tree: str, path: str) -> Text | None:
    """A definition's source, the README above it, or a file that an answer cites."""
    cited = CitedFile.objects.filter(repository__release=release, repository__tree=tree, path=path)
    if text := Text.objects.filter(pk__in=cited.values("text")).first():
        return text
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
    """By the release's id."""
    counted = (
        File.objects.filter(release__in=releases)
        .values_list("release", "tree")
        .annotate(files=Count("pk"), unread=Count("pk", filter=Q(has_problem=True)))
    )
    cited = (
        CitedFile.objects.filter(repository__release__in=releases)
        .values_list("repository__release", "repository__tree")
        .annotate(files=Count("pk"), unread=Value(0))
    )
    trees: dict[int, dict[str, TreeSummary]] = defaultdict(dict)
    for release, name, files, unread in sorted([*counted, *cited]):
        before = trees[release].get(name, TreeSummary(name, 0, 0))
        trees[release][name] = TreeSummary(name, before.files + files, before.unread + unread)
    return defaultdict(list, {release: list(named.values()) for release, named in trees.items()})
