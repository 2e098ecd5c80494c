"""Finds operators by a name in any spelling, or by a slip of it."""

from rapidfuzz import fuzz, process

from dashboard.names import squash

MIN_LIKENESS = 75  # out of 100: about one slip in four letters


def rank_names(query: str, keys: dict[str, str]) -> list[str]:
    """The names whose key holds the query, the closest first; failing any, those like it."""
    wanted = squash(query)
    if not wanted:
        return []
    holders = [name for name, key in keys.items() if wanted in key]
    if holders:
        return sorted(holders, key=lambda n: (not keys[n].startswith(wanted), len(keys[n])))
    alike = process.extract(wanted, keys, scorer=_likeness, score_cutoff=MIN_LIKENESS, limit=None)
    return [name for _, _, name in alike]


def _likeness(wanted: str, key: str, **_: object) -> float:
    """Of the whole name, or, counting a little less, of the part that has been typed so far."""
    return max(fuzz.ratio(wanted, key), 0.95 * fuzz.ratio(wanted, key[: len(wanted)]))
