"""Inheritance: the rules that each entry ends up with, and the entry that serves a version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from graphlib import TopologicalSorter

from dashboard.files.problems import InputError
from dashboard.phrases import say
from rules_app.engine.rules import Entry, Rule, RulesInEffect
from rules_app.engine.versions import VersionPair
from traces_app.engine.versions import VersionKey, is_version, version_key

Sections = dict[str, dict[str, Rule]]


class Rulebook:
    """Entries that have no lint error. `at` is an entry's position, as ids may be shared."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = tuple(entries)
        # A child of a shared id inherits from the last entry with it.
        self.positions = {entry.unique_id: at for at, entry in enumerate(entries)}

    def parent(self, at: int) -> int | None:
        parent_id = self.entries[at].parent_id
        return None if parent_id is None else self.positions[parent_id]

    def ancestors(self, at: int) -> Iterator[int]:
        parent = self.parent(at)
        while parent is not None:
            yield parent
            parent = self.parent(parent)

    def parents_first(self) -> list[int]:
        """Raises graphlib.CycleError."""
        graph = {
            at: [self.positions[unique_id] for unique_id in entry.parent_ids]
            for at, entry in enumerate(self.entries)
        }
        return list(TopologicalSorter(graph).static_order())

    @cached_property
    def resolved(self) -> dict[int, Sections]:
        resolved: dict[int, Sections] = {}
        for at in self.parents_first():
            sections = self._inherit(self.entries[at], resolved)
            for change in self.entries[at].changes:
                if change.verb == "exclude":
                    sections.get(change.section, {}).pop(change.api, None)
                else:
                    rule = Rule(change.section, change.api, change.patterns, at)
                    sections.setdefault(change.section, {})[change.api] = rule
            resolved[at] = sections
        return resolved

    def inherited(self, entry: Entry) -> Sections:
        """What an entry has before its own changes."""
        return self._inherit(entry, self.resolved)

    def _inherit(self, entry: Entry, resolved: dict[int, Sections]) -> Sections:
        parent = entry.parent_id
        sections = {} if parent is None else dict(resolved[self.positions[parent]])
        for section, unique_id in entry.section_parents.items():
            source = resolved[self.positions[unique_id]]
            if section in source:  # the vendor's tool, too, passes over a source that lacks it
                sections[section] = source[section]
        return {section: dict(rules) for section, rules in sections.items()}

    @cached_property
    def claims(self) -> dict[VersionPair, list[int]]:
        """For each version pair, oldest first, the entries that name it. The last one is used."""
        spellings: dict[tuple[VersionKey, VersionKey], VersionPair] = {}
        claims: dict[VersionPair, dict[int, None]] = defaultdict(dict)
        for at in self.parents_first():
            for pair in self.entries[at].pairs:
                claims[spellings.setdefault(pair.key, pair)][at] = None
        return {pair: list(claims[pair]) for _, pair in sorted(spellings.items())}

    @cached_property
    def cann_versions(self) -> list[str]:
        return list({version_key(pair.cann): pair.cann for pair in self.claims}.values())

    @cached_property
    def torch_versions(self) -> list[str]:
        spellings = {version_key(pair.torch): pair.torch for pair in self.claims}
        return sorted(spellings.values(), key=version_key)

    @cached_property
    def _latest_first(self) -> list[tuple[VersionKey, VersionKey, VersionPair]]:
        return [(*pair.key, pair) for pair in reversed(self.claims)]

    def find(self, cann: str, torch: str) -> RulesInEffect | None:
        """Of the pairs with no later CANN or torch than asked: the latest CANN, then torch."""
        asked = VersionPair(cann.strip(), torch.strip())
        cann_key, torch_key = asked.key
        for its_cann, its_torch, pair in self._latest_first:
            if its_cann <= cann_key and its_torch <= torch_key:
                at = self.claims[pair][-1]
                return RulesInEffect(asked, pair, at, self.resolved[at])
        return None

    def in_effect(self, cann: str, torch: str) -> RulesInEffect:
        if not self.claims:
            raise InputError(say("the rules name no CANN and torch versions"))
        if rules := self.find(cann, torch):
            return rules
        message = say(
            "no rules are for {asked} or earlier; the earliest are for {earliest}",
            asked=VersionPair(cann, torch),
            earliest=next(iter(self.claims)),
        )
        raise InputError(message)

    def fill_in(self, cann: str = "", torch: str = "") -> VersionPair:
        """Replaces a blank version with the latest one that has rules beside the other version."""
        cann, torch = cann.strip(), torch.strip()
        if not self.claims:
            return VersionPair(cann, torch)
        latest = VersionPair(cann or self.cann_versions[-1], torch or self.torch_versions[-1])
        rules = self.find(*latest) if all(map(is_version, latest)) else None
        return VersionPair(cann or rules.used.cann, torch or rules.used.torch) if rules else latest
