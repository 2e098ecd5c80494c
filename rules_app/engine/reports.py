"""The JSON that the command and the API both give."""

from collections.abc import Iterable

import msgspec

from rules_app.engine.diff import VersionDiff
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import RulesInEffect

Json = dict[str, object]


def in_effect_json(book: Rulebook, rules: RulesInEffect) -> Json:
    sections = rules.sections.items()
    return {
        "sections": {
            section: {api: rule.patterns for api, rule in apis.items()}
            for section, apis in sections
        },
        "origins": {
            section: {api: book.entries[rule.entry].label for api, rule in apis.items()}
            for section, apis in sections
        },
        "asked": rules.asked._asdict(),
        "used": rules.used._asdict(),
        "note": str(rules.fallback) if rules.fallback else None,
    }


def diff_json(diffs: Iterable[VersionDiff]) -> list[Json]:
    return [
        {
            "versions": [pair._asdict() for pair in diff.pairs],
            "rules": msgspec.to_builtins(diff.rules),
        }
        for diff in diffs
    ]
