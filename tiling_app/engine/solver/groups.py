"""Which sizes are tied to one another, directly or through others."""

from collections.abc import Iterable


def connected(meetings: Iterable[frozenset[str]]) -> dict[str, frozenset[str]]:
    """The group of each name, where names that meet are in one group."""
    groups: dict[str, frozenset[str]] = {}
    for names in meetings:
        joined = names.union(*(groups.get(name, ()) for name in names))
        groups |= dict.fromkeys(joined, joined)
    return groups
