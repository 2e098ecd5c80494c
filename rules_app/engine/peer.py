"""The export for msprof-analyze, which has no fallback, no shared ids and no `(a|b)`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import product
from math import prod
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import say
from rules_app.engine.patterns import Step, parse_pattern
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Change, Entry, RulesInEffect
from rules_app.engine.versions import VersionPair
from rules_app.engine.writer import write_entries

FILE_NAME = "timeline_fusion_ops.yaml"
HEADING = f"For msprof-analyze: save as {FILE_NAME} in the folder ADVISOR_RULE_PATH names."
# The only versions that the command of msprof-analyze 26.2.0 accepts, and its default.
ACCEPTED_CANN = ("6.3.RC2", "7.0.RC1", "7.0.0", "8.0.RC1", "8.0.RC2", "8.0.0")
ACCEPTED_TORCH = ("1.11.0", "2.1.0")
DEFAULT_PAIR = VersionPair("8.0.0", "2.1.0")

MAX_EXPANSIONS = 1024
MAX_EXPORTED_PAIRS = 5000
MAX_EXPORTED_PATTERNS = 200_000


class Filing(NamedTuple):
    """Exports the rules for `source` as those for `under`, a pair that msprof-analyze accepts."""

    source: VersionPair
    under: VersionPair = DEFAULT_PAIR

    @classmethod
    def of(cls, cann: str, torch: str, as_cann: str, as_torch: str) -> "Filing | None":
        under = VersionPair(as_cann or DEFAULT_PAIR.cann, as_torch or DEFAULT_PAIR.torch)
        return cls(VersionPair(cann, torch), under) if cann and torch else None


class PeerExport(NamedTuple):
    text: str
    left_out: list[tuple[str, str]]


def export_for_peer(book: Rulebook, filing: Filing | None = None) -> PeerExport:
    served = _served_pairs(book)
    header = [HEADING]
    if filing:
        served[filing.under] = rules = book.in_effect(*filing.source)
        header.append(f"The rules for {rules.asked} are filed under {filing.under}.")

    patterns = _expand_all(served.values())
    entries = [
        Entry(unique_id, (pair.cann,), (pair.torch,), changes=_flat_changes(served[pair], patterns))
        for unique_id, pair in enumerate(sorted(served, key=lambda pair: pair.key))
    ]
    left_out = unmatchable(book)
    header += [f"Left out, as that tool cannot match it: {api}: {text}" for api, text in left_out]
    comments = "".join(f"# {line}\n" for line in header)
    return PeerExport(comments + write_entries(entries), left_out)


def is_peer_export(text: str) -> bool:
    return f"# {HEADING}" in text


def unmatchable(book: Rulebook) -> list[tuple[str, str]]:
    """The API and pattern of each rule that msprof-analyze cannot express."""
    changes = (change for entry in book.entries for change in entry.changes)
    found = ((c.api, text) for c in changes for text in c.patterns if not _count_expansions(text))
    return list(dict.fromkeys(found))


def _served_pairs(book: Rulebook) -> dict[VersionPair, RulesInEffect]:
    """msprof-analyze compares versions as text, so each spelling and fallback needs an entry."""
    canns = {*ACCEPTED_CANN, *(cann for entry in book.entries for cann in entry.cann)}
    torches = {*ACCEPTED_TORCH, *(torch for entry in book.entries for torch in entry.torch)}
    if len(canns) * len(torches) > MAX_EXPORTED_PAIRS:
        raise InputError(
            say("the export would have over {limit:,} version pairs", limit=MAX_EXPORTED_PAIRS)
        )
    found = (book.find(*pair) for pair in product(sorted(canns), sorted(torches)))
    return {rules.asked: rules for rules in found if rules}


def _expand_all(served: Iterable[RulesInEffect]) -> dict[str, tuple[str, ...]]:
    """The expansions of each pattern. They are counted first, so that a refusal is quick."""
    uses = Counter(text for each in served for rule in each.rules for text in rule.patterns)
    if sum(count * _count_expansions(text) for text, count in uses.items()) > MAX_EXPORTED_PATTERNS:
        raise InputError(
            say("the export would have over {limit:,} patterns", limit=MAX_EXPORTED_PATTERNS)
        )
    return {text: expand(text) for text in uses}


def _flat_changes(served: RulesInEffect, flat: dict[str, tuple[str, ...]]) -> tuple[Change, ...]:
    return tuple(
        Change(rule.section, "add", rule.api, patterns)
        for rule in served.rules
        if (patterns := tuple(dict.fromkeys(p for text in rule.patterns for p in flat[text])))
    )


def expand(pattern: str) -> tuple[str, ...]:
    """Patterns without `(a|b)` that together match the same. Empty if that cannot be done."""
    return tuple(map("-".join, product(*_choices(pattern)))) if _count_expansions(pattern) else ()


def _count_expansions(pattern: str) -> int:
    count = prod(map(len, _choices(pattern)))
    return count if count <= MAX_EXPANSIONS else 0


def _choices(pattern: str) -> list[list[str]]:
    steps = zip(pattern.split("-"), parse_pattern(pattern), strict=True)
    return [slot for text, step in steps for slot in _slots(step, is_group="(" in text)]


def _slots(step: Step, is_group: bool) -> list[list[str]]:
    """The steps that replace this one, each as a list of alternatives. `*` has none."""
    is_repeated = (step.least, step.most) != (1, 1)
    # msprof-analyze builds a regular expression, and sees a repeat only after `(\w+)`.
    is_plain = all(re.fullmatch(r"\w+", name) for name in step.names)
    if not is_repeated:
        return [[f"({name})" if is_group and is_plain else name for name in step.names]]
    if not is_plain:
        return [[]]
    if len(step.names) == 1:
        return [[str(step)]]
    required = [[f"({name})" for name in step.names]] * step.least
    optional = [[f"({name}){{0,1}}" for name in step.names]] * (step.most - step.least)
    return required + optional
