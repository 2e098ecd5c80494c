"""Reads a rule file in the vendor's format into entries."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from yaml import MappingNode, Node, SequenceNode

from dashboard.files.problems import InputError
from dashboard.files.text import MIB
from dashboard.files.yaml_nodes import (
    ShapeError,
    as_list,
    as_mapping,
    as_text,
    compose,
    is_null,
    line_of,
)
from dashboard.phrases import Message, say
from rules_app.engine.rules import VERBS, Change, Entry, RuleFinding, Verb, warning
from traces_app.engine.sections import SECTIONS

MAX_FILE_SIZE = 2 * MIB
MAX_ID = 999_999_999

INHERIT = "inherit_unique_id"
ENTRY_KEYS = ("cann_version", "torch_version", "unique_id", INHERIT, "operator_rules")
SIGNATURE = re.compile(
    r"""^[^#\n]*\b(operator_rules|unique_id)["']?\s*:""", re.IGNORECASE | re.MULTILINE
)


class RuleFile(NamedTuple):
    entries: tuple[Entry, ...]
    findings: tuple[RuleFinding, ...]  # lines that have no effect


def looks_like_rules(text: str) -> bool:
    return bool(SIGNATURE.search(text))


def read_entries(text: str, name: str) -> RuleFile:
    """Refuses what is not shaped like a rule file. `lint` judges what the entries say."""
    root = compose(text, name)
    if not isinstance(root, SequenceNode) or not as_list(root):
        message = say("must be a list of entries, each starting like “- cann_version: 8.0.0”")
        raise InputError(message, name, line_of(root) if root else 1)
    findings: list[RuleFinding] = []
    try:
        entries = tuple(_read_entry(node, findings) for node in as_list(root))
    except ShapeError as error:
        raise InputError(error.phrase, name, error.line) from error
    return RuleFile(entries, tuple(findings))


def _read_entry(node: Node, findings: list[RuleFinding]) -> Entry:
    fields = known_keys(node, ENTRY_KEYS, say("an entry"), findings)
    if is_null(fields.get("unique_id")):
        raise ShapeError(say("the entry has no unique_id"), node)

    section_parents: dict[str, int] = {}
    changes: list[Change] = []
    sections = known_keys(fields.get("operator_rules"), SECTIONS, "operator_rules")
    for section, body in sections.items():
        parent, section_changes = _read_section(section, body, findings)
        changes += section_changes
        if parent is not None:
            section_parents[section] = parent
    return Entry(
        unique_id=_read_id(fields["unique_id"]),
        cann=_read_versions(fields.get("cann_version")),
        torch=_read_versions(fields.get("torch_version")),
        parent_id=None if is_null(fields.get(INHERIT)) else _read_id(fields[INHERIT]),
        section_parents=section_parents,
        changes=tuple(changes),
        line=line_of(node),
    )


def _read_section(
    section: str, node: Node, findings: list[RuleFinding]
) -> tuple[int | None, list[Change]]:
    """Verbs apply in file order, so only the last change to each API is kept."""
    parent = None
    changes: dict[str, Change] = {}
    undone: list[Change] = []
    bodies = known_keys(node, (*VERBS, INHERIT), say("the section {name}", name=section))
    for key, body in bodies.items():
        if key in VERBS:
            for change in _read_changes(section, key, body):
                if change.api in changes:
                    undone.append(changes.pop(change.api))
                changes[change.api] = change
        elif not is_null(body):
            parent = _read_id(body)
            undone += changes.values()
            changes = {}
    for change in undone:
        message = say(
            "“{verb}” of {api} has no effect: a later line of the section undoes it",
            verb=change.verb,
            api=change.api,
        )
        findings.append(warning("no-effect", message, change.line))
    return parent, list(changes.values())


def _read_changes(section: str, verb: Verb, node: Node) -> list[Change]:
    if verb == "exclude" and not isinstance(node, MappingNode):
        return [
            Change(section, verb, as_text(api, say("an API")), (), line_of(api))
            for api in as_list(node)
        ]
    changes = []
    for api, (key, value) in as_mapping(node, say("what follows “{verb}”", verb=verb)).items():
        what = say("a pattern of {api}", api=api)
        items = [] if verb == "exclude" else as_list(value)
        lines = {as_text(item, what): line_of(item) for item in items}
        changes.append(Change(section, verb, api, (*lines,), line_of(key), (*lines.values(),)))
    return changes


def known_keys(
    node: Node | None, known: Iterable[str], what: Message, ignored: list[RuleFinding] | None = None
) -> dict[str, Node]:
    """Keys may be in any case. With `ignored`, an extra like `owner: me` is only a warning."""
    spellings = {key.casefold(): key for key in known}
    fields: dict[str, Node] = {}
    for text, (key, value) in as_mapping(node, what).items():
        spelling = spellings.get(text.casefold())
        if spelling in fields:
            raise ShapeError(say("{key} is given twice", key=spelling), key)
        if spelling:
            fields[spelling] = value
        elif ignored is None or _is_mistake(text, value):
            choices = ", ".join(spellings.values())
            raise ShapeError(
                say(
                    "“{text}” is not known in {what}, which takes {choices}",
                    text=text,
                    what=what,
                    choices=choices,
                ),
                key,
            )
        else:
            message = say("“{key}” is not part of the format and is ignored", key=text)
            ignored.append(warning("unknown-key", message, line_of(key)))
    return fields


def _is_mistake(key: str, value: Node) -> bool:
    """True for a misspelt key or a wrongly indented block. Ignoring those would change rules."""
    from difflib import get_close_matches

    return isinstance(value, MappingNode) or bool(
        get_close_matches(key.casefold(), (*ENTRY_KEYS, *VERBS, "inherit", "parent"))
    )


def _read_versions(node: Node | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(as_text(item, say("a version")) for item in as_list(node)))


def _read_id(node: Node) -> int:
    text = as_text(node, say("an id"))
    if not (text.isascii() and text.isdigit() and len(text) <= len(str(MAX_ID))):
        raise ShapeError(
            say(
                "an id is a whole number from 0 to {limit:,}, not “{text}”", limit=MAX_ID, text=text
            ),
            node,
        )
    return int(text)
