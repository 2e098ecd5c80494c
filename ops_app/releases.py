"""Reading releases back as engine values."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dashboard.files.problems import InputError
from ops_app.definitions.catalogue import Catalogue, Entry
from ops_app.definitions.names import squash
from ops_app.models import Release, StoredDefinition

CATALOGUES_KEPT = 4  # in each process: enough for a diff beside everyday browsing


def pick_release(name: str, releases: Sequence[Release] | None = None) -> Release:
    """The release of that name, or with no name the default one."""
    releases = list(Release.objects.by_precedence()) if releases is None else releases
    for release in releases:
        if name in ("", release.name):
            return release
    if not releases:
        raise InputError("no operators have been imported yet")
    raise InputError(f"there is no release {name}; there are: {', '.join(map(str, releases))}")


def catalogue_of(release: Release) -> Catalogue:
    return _load_catalogue(release.pk, release.digest)


@lru_cache(CATALOGUES_KEPT)
def _load_catalogue(release: int, digest: str) -> Catalogue:
    return Catalogue(StoredDefinition.objects.filter(release=release).unpacked())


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


def find_entries(names: Iterable[str]) -> dict[str, Entry]:
    """What `find_entry` gives for each name that it knows, by key, in three queries."""
    named = StoredDefinition.objects.filter(key__in={squash(name) for name in names})
    rank = {
        pk: i for i, pk in enumerate(Release.objects.by_precedence().values_list("pk", flat=True))
    }
    rows = sorted(named.values_list("pk", "key", "release"), key=lambda row: rank.get(row[2], 0))
    first: dict[str, int] = {}
    chosen = [pk for pk, key, release in rows if first.setdefault(key, release) == release]
    catalogue = Catalogue(named.filter(pk__in=chosen).unpacked())
    return {key: entry for key in first if (entry := catalogue.get(key))}
