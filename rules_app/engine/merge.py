"""A three-way merge of a newer rule file into a rule set that was edited since its import."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

from msgspec.structs import replace

from dashboard.phrases import Phrase, say
from rules_app.engine.align import BY_VERSION, align
from rules_app.engine.rulebook import Rulebook, Sections
from rules_app.engine.rules import Change, Entry
from rules_app.engine.writer import canonical

T = TypeVar("T")
K = TypeVar("K")

# One side of a merge. A file's ids may be shared or reused, so each entry is keyed by a number
# that means the same entry on all three sides, and its parent ids are replaced by such numbers.
Edition = dict[int, Entry]


@dataclass
class Notes:
    """Where both sides changed the same thing, and what was done about it."""

    messages: list[Phrase] = field(default_factory=list)
    overruled: list[Phrase] = field(default_factory=list)  # those where the local side won

    def add(self, message: Phrase, overruled: bool = False) -> None:
        self.messages.append(message)
        if overruled:
            self.overruled.append(message)


def merge(
    base: Sequence[Entry], local: Sequence[Entry], newer: Sequence[Entry]
) -> tuple[tuple[Entry, ...], Notes]:
    """Both sides began as `base`. Where they disagree, the local edit stays."""
    old, ours, theirs = _editions(base, local, newer)
    notes = Notes()
    merged: Edition = {}
    for identity in theirs | ours:
        was, mine, vendors = old.get(identity), ours.get(identity), theirs.get(identity)
        if mine and vendors:
            merged[identity] = merge_entry(was or Entry(-1), mine, vendors, notes)
            continue
        only = mine or theirs[identity]
        if was is None or (mine and mine != was):
            merged[identity] = only
        if was and only != was:
            message = say(
                "{entry} was deleted on one side and edited on the other; the local side wins",
                entry=only.label,
            )
            notes.add(message, overruled=True)
    _restore_parents(merged, ours | theirs, notes)
    in_order = {identity: merged[identity] for identity in theirs | ours if identity in merged}
    return _with_ids(in_order, theirs, notes), notes


def without_local_edits(
    base: Sequence[Entry], local: Sequence[Entry], newer: Sequence[Entry]
) -> tuple[Entry, ...]:
    """The base for the next merge: `newer`, less the local edits that it happens to contain.

    Otherwise those edits would count as the vendor's, and its next file would remove them.
    """
    old, ours, theirs = _editions(base, local, newer)
    rest: Edition = {}
    for identity in theirs | old:
        was, mine, new = old.get(identity), ours.get(identity), theirs.get(identity)
        if new and mine in (was, None):
            rest[identity] = new
        elif new and mine:  # revert the local edit (`was` to `mine`) in `new`
            undone = merge_entry(mine, new, was or replace(new, changes=()), Notes())
            if was or undone.changes:
                rest[identity] = undone
        elif was and not mine:
            rest[identity] = was
    _restore_parents(rest, old | theirs, Notes())
    in_order = {identity: rest[identity] for identity in theirs | old if identity in rest}
    return _with_ids(in_order, theirs, Notes())


def with_removed(before: Sequence[Entry], after: Sequence[Entry]) -> tuple[Entry, ...]:
    """`after`, plus everything that was removed between `before` and `after`."""
    old, new = (dict(enumerate(map(canonical, side))) for side in (before, after))
    # Two entries with one id but no CANN version in common are different entries.
    same = {
        at: was
        for at, was in align(old, new).items()
        if not (old[was].cann and set(old[was].cann).isdisjoint(new[at].cann))
    }
    old = _by_identity(old, {at: at for at in old})
    new = _by_identity(new, {at: same.get(at, len(old) + at) for at in new})
    rules = Rulebook(before).resolved
    both = new | {identity: entry for identity, entry in old.items() if identity not in new}
    for identity in old.keys() & new.keys():
        both[identity] = _entry_with_removed(old[identity], new[identity], rules[identity])
    return _with_ids(both, new, Notes())


def _entry_with_removed(was: Entry, now: Entry, had: Sections) -> Entry:
    """A new `exclude` or `overwrite` removes inherited patterns, though it deletes no line."""
    changes = {(change.section, change.api): change for change in was.changes}
    for change in now.changes:
        rule = had.get(change.section, {}).get(change.api)
        if rule is None:
            changes[change.section, change.api] = change
        elif change.verb != "exclude":
            patterns = _blend_texts((), rule.patterns, change.patterns)
            changes[change.section, change.api] = replace(change, patterns=patterns)
    return replace(
        now,
        cann=_blend_texts((), was.cann, now.cann),
        torch=_blend_texts((), was.torch, now.torch),
        parent_id=was.parent_id if now.parent_id is None else now.parent_id,
        section_parents=was.section_parents | now.section_parents,
        changes=tuple(changes.values()),
    )


def _editions(*sides: Sequence[Entry]) -> list[Edition]:
    """Takes the base, the local and the newer entries, in that order."""
    base, local, newer = (dict(enumerate(map(canonical, side))) for side in sides)
    fresh = count(len(base))
    local_ids, newer_ids = align(base, local), align(base, newer)
    added_here = {at: entry for at, entry in local.items() if at not in local_ids}
    added_there = {at: entry for at, entry in newer.items() if at not in newer_ids}
    local_ids |= {at: next(fresh) for at in added_here}
    # Both sides take the next free id for a new entry, so an equal id proves nothing here.
    twins = align(added_here, added_there, BY_VERSION)
    newer_ids |= {at: local_ids[twins[at]] if at in twins else next(fresh) for at in added_there}
    return [
        _by_identity(base, {at: at for at in base}),
        _by_identity(local, local_ids),
        _by_identity(newer, newer_ids),
    ]


def _by_identity(entries: dict[int, Entry], identities: dict[int, int]) -> Edition:
    positions = Rulebook(list(entries.values())).positions
    names = {unique_id: identities[at] for unique_id, at in positions.items()}
    return {identities[at]: rename_parents(entry, names) for at, entry in entries.items()}


def rename_parents(entry: Entry, names: Mapping[int, int]) -> Entry:
    return replace(
        entry,
        parent_id=None if entry.parent_id is None else names[entry.parent_id],
        section_parents={section: names[old] for section, old in entry.section_parents.items()},
    )


def merge_entry(was: Entry, mine: Entry, theirs: Entry, notes: Notes) -> Entry:
    def pick(what: str, old: T, ours: T, new: T, blend: Callable[[T, T, T], T] | None = None) -> T:
        if ours in (old, new):
            return new
        if new == old:
            return ours
        where = {"entry": mine.label, "what": what}
        if blend and (both := blend(old, ours, new)):
            notes.add(say("{entry}: both sides changed {what}; both edits are kept", **where))
            return both
        message = say("{entry}: both sides changed {what}; the local edit is kept", **where)
        notes.add(message, overruled=True)
        return ours

    def pick_each(
        sides: Iterable[Mapping[K, T]],
        name: Callable[[K], str],
        blend: Callable[[T | None, T | None, T | None], T | None] | None = None,
    ) -> dict[K, T]:
        old, ours, new = sides
        picked = {
            key: pick(name(key), old.get(key), ours.get(key), new.get(key), blend)
            for key in {**new, **ours}
        }
        return {key: value for key, value in picked.items() if value is not None}

    sides = was, mine, theirs
    changes = [{(c.section, c.api): c for c in side.changes} for side in sides]
    return Entry(
        unique_id=mine.unique_id if was.unique_id == theirs.unique_id else theirs.unique_id,
        cann=pick("cann_version", was.cann, mine.cann, theirs.cann, _blend_texts),
        torch=pick("torch_version", was.torch, mine.torch, theirs.torch, _blend_texts),
        parent_id=pick("inherit_unique_id", was.parent_id, mine.parent_id, theirs.parent_id),
        section_parents=pick_each((side.section_parents for side in sides), str),
        changes=tuple(pick_each(changes, lambda key: key[1], _blend_changes).values()),
    )


def _blend_texts(*sides: tuple[str, ...]) -> tuple[str, ...]:
    """What either side added, without what either removed."""
    old, ours, new = map(set, sides)
    texts = dict.fromkeys((*sides[2], *sides[1]))
    return tuple(text for text in texts if text not in old or (text in ours and text in new))


def _blend_changes(old: Change | None, ours: Change | None, new: Change | None) -> Change | None:
    if not (ours and new and ours.patterns and new.patterns):
        return None
    patterns = _blend_texts(old.patterns if old else (), ours.patterns, new.patterns)
    return replace(ours, patterns=patterns) if patterns else None


def _restore_parents(merged: Edition, known: Edition, notes: Notes) -> None:
    pending = list(merged.values())
    while pending:
        for identity in pending.pop().parent_ids:
            if identity not in merged:
                merged[identity] = parent = known[identity]
                pending.append(parent)
                message = say(
                    "{entry} was deleted on one side, but is kept, as another entry needs it",
                    entry=parent.label,
                )
                notes.add(message, overruled=True)


def _with_ids(merged: Edition, theirs: Edition, notes: Notes) -> tuple[Entry, ...]:
    """Back to file ids. If an id is shared, local entries and shadowed parents get free ones."""
    ids = {identity: entry.unique_id for identity, entry in merged.items()}
    uses = Counter(ids.values())
    last = {unique_id: identity for identity, unique_id in ids.items() if identity in theirs}
    parents = {identity for entry in merged.values() for identity in entry.parent_ids}
    free = count(max(ids.values(), default=0) + 1)
    for identity, entry in merged.items():
        # Children inherit from the last entry that has their parent's id.
        is_shadowed = identity in parents and last.get(entry.unique_id) != identity
        if uses[entry.unique_id] > 1 and (identity not in theirs or is_shadowed):
            ids[identity] = next(free)
            message = say(
                "{entry} now has the id {id}, as the newer file uses its old one",
                entry=entry.label,
                id=ids[identity],
            )
            notes.add(message)
    return tuple(
        canonical(replace(rename_parents(entry, ids), unique_id=ids[identity]))
        for identity, entry in merged.items()
    )
