"""Pairs up the entries of two editions of a rule set, whose ids or versions may have changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from rules_app.engine.rules import Entry

Key = Callable[[Entry], Hashable]

# Keys to pair by, strictest first. An entry without versions is paired by its id.
BY_VERSION: tuple[Key, ...] = (
    lambda entry: (entry.cann or entry.unique_id, entry.torch, entry.changes),
    lambda entry: (entry.cann, entry.unique_id),
    lambda entry: (entry.cann or entry.unique_id, entry.torch),
    lambda entry: entry.cann or entry.unique_id,
)
BY_VERSION_OR_ID: tuple[Key, ...] = (*BY_VERSION, lambda entry: entry.unique_id)


def align(
    old: Mapping[int, Entry],
    new: Mapping[int, Entry],
    keys: Sequence[Key] = BY_VERSION_OR_ID,
) -> dict[int, int]:
    """For each key of `new` that has a counterpart, the counterpart's key in `old`."""
    matches: dict[int, int] = {}
    for key_of in keys:
        taken = set(matches.values())
        free = defaultdict(list)
        for key, entry in old.items():
            if key not in taken:
                free[key_of(entry)].append(key)
        for key, entry in new.items():
            if key not in matches and (alike := free[key_of(entry)]):
                matches[key] = alike.pop(0)
    return matches
