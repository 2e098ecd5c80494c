"""Reads dataflow rules and lints them. A file with an error is refused."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import read_text
from rules_app.engine.dataflow.lint import lint_dataflow_rules
from rules_app.engine.dataflow.reader import read_dataflow_rules
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.reader import MAX_FILE_SIZE

BUILT_IN_FILE = Path(__file__).with_name("built_in.yaml")


def parse_dataflow_rules(text: str, name: str) -> tuple[DataflowRule, ...]:
    return checked(read_dataflow_rules(text, name), name)


def checked(rules: Sequence[DataflowRule], name: str = "") -> tuple[DataflowRule, ...]:
    if errors := [each for each in lint_dataflow_rules(rules) if each.severity == "error"]:
        raise InputError.of(Problem(error.message, name, error.line) for error in errors)
    return tuple(rules)


@cache
def built_in_rules() -> tuple[DataflowRule, ...]:
    """A test lints these, so that each command need not."""
    return read_dataflow_rules(read_text(BUILT_IN_FILE, MAX_FILE_SIZE), BUILT_IN_FILE.name)
