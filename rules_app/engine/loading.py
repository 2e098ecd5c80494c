"""Reads a rule file and lints it. A file with an error is refused."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import read_text
from rules_app.engine.lint import find_errors, find_warnings
from rules_app.engine.provenance import Document
from rules_app.engine.reader import MAX_FILE_SIZE, read_entries
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Entry, RuleFinding

STARTER_FILE = Path(__file__).parent.parent / "starter" / "starter_rules.yaml"


def checked(entries: Sequence[Entry], name: str = "") -> Rulebook:
    if errors := find_errors(entries):
        raise InputError.of(Problem(error.message, name, error.line) for error in errors)
    return Rulebook(entries)


def parse_rulebook(text: str, name: str) -> Rulebook:
    return checked(read_entries(text, name).entries, name)


def parse_document(text: str, name: str) -> Document:
    return Document.of(parse_rulebook(text, name).entries, text)


def read_document(path: Path) -> Document:
    return parse_document(read_text(path, MAX_FILE_SIZE), str(path))


def read_rulebook(path: Path) -> Rulebook:
    return parse_rulebook(read_text(path, MAX_FILE_SIZE), str(path))


def lint_text(text: str, name: str) -> list[RuleFinding]:
    entries, findings = read_entries(text, name)
    found = find_errors(entries) or find_warnings(Rulebook(entries))
    named = (replace(finding, file=name) for finding in (*findings, *found))
    return sorted(named, key=lambda finding: finding.line or 0)
