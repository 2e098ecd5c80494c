"""Writes entries as a rule file that reads back to the same entries."""

from collections.abc import Iterable
from typing import Any

import yaml
from msgspec.structs import replace

from rules_app.engine.reader import INHERIT
from rules_app.engine.rules import VERBS, Change, Entry
from traces_app.engine.sections import SECTIONS

UNFOLDED_WIDTH = 1_000_000


def canonical(entry: Entry) -> Entry:
    """With its changes in export order and no line numbers, so that entries can be compared."""
    sections = list(SECTIONS)
    changes = sorted(entry.changes, key=lambda c: (sections.index(c.section), VERBS.index(c.verb)))
    bare = (Change(c.section, c.verb, c.api, c.patterns) for c in changes)
    return replace(entry, line=None, changes=tuple(bare))


def write_entries(entries: Iterable[Entry]) -> str:
    """One pattern to a line, so that a line diff of two files is easy to read."""
    return "\n".join(
        yaml.dump(
            [_as_mapping(canonical(entry))],
            Dumper=yaml.CSafeDumper,
            sort_keys=False,
            allow_unicode=True,
            width=UNFOLDED_WIDTH,
        )
        for entry in entries
    )


def _as_mapping(entry: Entry) -> dict[str, object]:
    # A section's inherit_unique_id undoes what stands above it, so it goes first.
    sections: dict[str, dict[str, Any]] = {
        section: {INHERIT: unique_id} for section, unique_id in entry.section_parents.items()
    }
    for change in entry.changes:
        verbs = sections.setdefault(change.section, {})
        if change.verb == "exclude":
            verbs.setdefault(change.verb, []).append(change.api)
        else:
            verbs.setdefault(change.verb, {})[change.api] = list(change.patterns)
    fields = {
        "cann_version": _one_or_list(entry.cann),
        "torch_version": _one_or_list(entry.torch),
        "unique_id": entry.unique_id,
        INHERIT: entry.parent_id,
        "operator_rules": sections,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _one_or_list(versions: tuple[str, ...]) -> str | list[str] | None:
    return versions[0] if len(versions) == 1 else list(versions) or None
