"""Tells which entries of two editions of a rule set are the same, though ids and versions move."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from rules_app.engine.rules import Entry

Likeness = Callable[[Entry], Hashable]

# From the surest sign to the weakest. An entry without versions is known by its id.
BY_VERSION: tuple[Likeness, ...] = (
    lambda entry: (entry.cann or entry.unique_id, entry.torch, entry.changes),
    lambda entry: (entry.cann, entry.unique_id),
    lambda entry: (entry.cann or entry.unique_id, entry.torch),
    lambda entry: entry.cann or entry.unique_id,
)
BY_VERSION_OR_ID: tuple[Likeness, ...] = (*BY_VERSION, lambda entry: entry.unique_id)


def align(
    old: Mapping[int, Entry],
    new: Mapping[int, Entry],
    likenesses: Sequence[Likeness] = BY_VERSION_OR_ID,
) -> dict[int, int]:
    """For each key of `new` that has a counterpart, the counterpart's key in `old`."""
    matches: dict[int, int] = {}
    for likeness in likenesses:
        taken = set(matches.values())
        free = defaultdict(list)
        for key, entry in old.items():
            if key not in taken:
                free[likeness(entry)].append(key)
        for key, entry in new.items():
            if key not in matches and (alike := free[likeness(entry)]):
                matches[key] = alike.pop(0)
    return matches
