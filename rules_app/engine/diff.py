"""How the rules in effect differ, between two versions or between two rule sets."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import unified_diff
from typing import Literal, NamedTuple

import msgspec

from rules_app.engine.align import align
from rules_app.engine.rulebook import Rulebook, Sections
from rules_app.engine.rules import Entry
from rules_app.engine.versions import VersionPair, describe_pairs
from rules_app.engine.writer import write_entries

HEADER_LINES = 3  # of a unified diff: two file names, and the first range

EntryChange = Literal["added", "updated", "removed"]


class RuleDiff(msgspec.Struct, frozen=True):
    section: str
    api: str
    kind: Literal["added", "changed", "dropped"]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    kept: tuple[str, ...]


class VersionDiff(msgspec.Struct, frozen=True):
    """Version pairs whose rules change in the same way."""

    pairs: tuple[VersionPair, ...]
    rules: tuple[RuleDiff, ...]

    @property
    def label(self) -> str:
        return describe_pairs(self.pairs)


class EntryDiff(msgspec.Struct, frozen=True):
    label: str
    kind: EntryChange
    lines: list[str]  # of a unified diff of its YAML


class CountChange(NamedTuple):
    """How often a pattern matches in a trace, before and after the rules change."""

    api: str
    pattern: str
    before: int
    after: int


def diff_sections(before: Sections, after: Sections) -> tuple[RuleDiff, ...]:
    """The order of an API's patterns means nothing, so it is no difference."""
    old, new = _by_api(before), _by_api(after)
    diffs = []
    for key in new | old:
        was, now = old.get(key, ()), new.get(key, ())
        if was is not now and (shared := set(was) & set(now)) != {*was, *now}:
            diffs.append(
                RuleDiff(
                    *key,
                    kind="changed" if was and now else "added" if now else "dropped",
                    added=tuple(pattern for pattern in now if pattern not in shared),
                    removed=tuple(pattern for pattern in was if pattern not in shared),
                    kept=tuple(pattern for pattern in now if pattern in shared),
                )
            )
    return tuple(diffs)


def diff_rulebooks(before: Rulebook, after: Rulebook) -> list[VersionDiff]:
    """Compares every version pair that either names. One that lacks a pair uses its fallback."""
    pairs = {pair.key: pair for pair in (*before.claims, *after.claims)}
    by_entries: dict[tuple[int | None, ...], tuple[RuleDiff, ...]] = {}
    groups = defaultdict(list)
    for _, pair in sorted(pairs.items()):
        sides = before.find(*pair), after.find(*pair)
        entries = tuple(side.entry if side else None for side in sides)
        if entries not in by_entries:
            by_entries[entries] = diff_sections(*(side.sections if side else {} for side in sides))
        groups[by_entries[entries]].append(pair)
    return [VersionDiff(tuple(group), rules) for rules, group in groups.items() if rules]


def diff_entries(before: Sequence[Entry], after: Sequence[Entry]) -> list[EntryDiff]:
    """What was written differently, even where the rules in effect are the same."""
    old = dict(enumerate(before))
    matches = align(old, dict(enumerate(after)))
    sides = [
        ([old.pop(matches[at])] if at in matches else [], [new]) for at, new in enumerate(after)
    ]
    diffs = (
        diff_text((now or was)[0].label, _written(was), _written(now))
        for was, now in [*sides, *(([entry], []) for entry in old.values())]
        if was != now
    )
    return [diff for diff in diffs if diff.lines]


def diff_text(label: str, before: str, after: str) -> EntryDiff:
    lines = unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    kind: EntryChange = "updated" if before and after else "added" if after else "removed"
    return EntryDiff(label, kind, list(lines)[HEADER_LINES:])


def _written(entries: Sequence[Entry]) -> str:
    return write_entries(entries) if entries else ""


def _by_api(sections: Sections) -> dict[tuple[str, str], tuple[str, ...]]:
    return {
        (section, api): rule.patterns
        for section, rules in sections.items()
        for api, rule in rules.items()
    }
