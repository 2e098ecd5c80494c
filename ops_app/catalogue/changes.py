"""The diff of two stored releases."""

import math
import re
from collections.abc import Iterable

from django.db.models import Exists, OuterRef

from ops_app.catalogue.caching import cached_by_content
from ops_app.catalogue.engine.diff import Change, diff_catalogues, in_order
from ops_app.catalogue.engine.layer_diff import diff_layers
from ops_app.catalogue.models import ROWS_PER_STATEMENT, Release
from ops_app.catalogue.releases import layers_of, unread_files


def usual_pair(release: Release, releases: Iterable[Release]) -> tuple[Release, Release]:
    """The older and the newer: `release` with the one before it, or else with the one after it."""
    others = [
        each for each in releases if each != release and not (each.is_starter or each.is_empty)
    ]
    named = [each for each in others if each.is_named]
    ordered = sorted([release, *(named or others)], key=_age)
    if len(ordered) == 1 or release.is_starter:
        return release, release
    newer = max(ordered.index(release), 1)
    return ordered[newer - 1], ordered[newer]


def _age(release: Release) -> tuple[list[float], int]:
    """By the version in its name, and then by its first import. One with no version is newest."""
    version = re.search(r"\d+(\.\d+)*", release.name) if release.is_named else None
    return [*map(float, version[0].split("."))] if version else [math.inf], release.pk


@cached_by_content
def diff_releases(old: Release, new: Release) -> list[Change]:
    """Reads only the operators whose files differ, and only a few at a time."""
    unread = {file.path for file, _ in unread_files(old, new)}
    names = sorted(_keys_that_differ(old, new) | _keys_that_differ(new, old))
    changes = diff_layers(layers_of(old), layers_of(new)) if old != new else []
    for start in range(0, len(names), ROWS_PER_STATEMENT):
        some = names[start : start + ROWS_PER_STATEMENT]
        before, after = (each.definitions.filter(key__in=some).catalogue() for each in (old, new))
        changes += diff_catalogues(before, after, unread)
    return in_order(changes)


def _keys_that_differ(release: Release, other: Release) -> set[str]:
    """The operators in those files of `release` that `other` has no identical copy of."""
    same = {field: OuterRef(f"file__{field}") for field in ("tree", "path", "digest")}
    differing = release.definitions.exclude(Exists(other.files.filter(**same)))
    return set(differing.values_list("key", flat=True))
