"""What a rule file says, and what follows from it for one pair of versions."""

from typing import Literal

import msgspec

from dashboard.files.lint import Finding
from dashboard.phrases import Phrase, say
from rules_app.engine.versions import VersionPair

Verb = Literal["add", "overwrite", "exclude"]
VERBS: tuple[Verb, ...] = ("add", "overwrite", "exclude")


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an entry does to one API. `add` and `overwrite` both set its patterns."""

    section: str
    verb: Verb
    api: str
    patterns: tuple[str, ...] = ()
    line: int | None = None
    pattern_lines: tuple[int, ...] = ()


class Entry(msgspec.Struct, frozen=True):
    """One item of a rule file. It has at most one change for each API of a section."""

    unique_id: int
    cann: tuple[str, ...] = ()
    torch: tuple[str, ...] = ()
    parent_id: int | None = None
    section_parents: dict[str, int] = {}  # sections taken from another entry than the parent
    changes: tuple[Change, ...] = ()
    line: int | None = None

    @property
    def pairs(self) -> list[VersionPair]:
        return [VersionPair(cann, torch) for cann in self.cann for torch in self.torch]

    @property
    def parent_ids(self) -> list[int]:
        """The entries that this one takes rules from, wholly or for one section."""
        ids = dict.fromkeys((self.parent_id, *self.section_parents.values()))
        return [unique_id for unique_id in ids if unique_id is not None]

    @property
    def label(self) -> str:
        """Ids may be shared, so the versions are part of an entry's name."""
        return f"{', '.join(self.cann)} #{self.unique_id}".lstrip()


class Rule(msgspec.Struct, frozen=True):
    """A fused API and the patterns that it replaces. `parse_pattern` accepts each of them."""

    section: str
    api: str
    patterns: tuple[str, ...]
    entry: int = 0  # the position of the entry that set it


class RulesInEffect(msgspec.Struct, frozen=True):
    asked: VersionPair
    used: VersionPair  # the asked pair or, if no entry names that, the nearest earlier one
    entry: int
    sections: dict[str, dict[str, Rule]]

    @property
    def rules(self) -> list[Rule]:
        return [rule for section in self.sections.values() for rule in section.values()]

    @property
    def fallback(self) -> Phrase | None:
        if self.asked.key == self.used.key:
            return None
        return say(
            "No entry is for CANN {cann} with torch {torch}. These are the rules of the nearest"
            " earlier one, CANN {used_cann} with torch {used_torch}.",
            cann=self.asked.cann,
            torch=self.asked.torch,
            used_cann=self.used.cann,
            used_torch=self.used.torch,
        )


class RuleFinding(Finding, frozen=True):
    """With an error, a rule file has no single meaning, and is refused."""

    entries: tuple[int, ...] = ()  # the positions of the entries that it is about


def error(code: str, message: Phrase, line: int | None = None, *entries: int) -> RuleFinding:
    return RuleFinding("", line, code, "error", message, entries)


def warning(code: str, message: Phrase, line: int | None, *entries: int) -> RuleFinding:
    return RuleFinding("", line, code, "warning", message, entries)
