"""Where a command's rules come from."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dashboard.cli.options import EXISTING_FILE
from dashboard.files.text import read_text
from rules_app.engine.dataflow.loading import parse_dataflow_rules
from rules_app.engine.dataflow.reader import looks_like_dataflow_rules
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.loading import STARTER_FILE, read_document, read_rulebook
from rules_app.engine.provenance import Document
from rules_app.engine.reader import MAX_FILE_SIZE
from rules_app.engine.rulebook import Rulebook

if TYPE_CHECKING:
    from rules_app.models import Revision

rules_option = click.option(
    "--rules",
    "rules_file",
    type=EXISTING_FILE,
    help="A rule file, in place of the default rule set.",
)


def load_rulebook(rules_file: Path | None) -> Rulebook:
    head = None if rules_file else _head_with_notice()
    return head.rulebook if head else read_rulebook(rules_file or STARTER_FILE)


def load_rules(rules_file: Path | None) -> tuple[Rulebook, tuple[DataflowRule, ...]]:
    """Name rules and dataflow rules. A file holds one kind."""
    if rules_file and looks_like_dataflow_rules(text := read_text(rules_file, MAX_FILE_SIZE)):
        return Rulebook(()), parse_dataflow_rules(text, str(rules_file))
    if rules_file:
        return read_rulebook(rules_file), ()
    head = _default_head()
    return (head.rulebook_for_advice, head.dataflow_rules) if head else (Rulebook(()), ())


def load_document(rules_file: Path | None) -> Document:
    head = None if rules_file else _head_with_notice()
    return head.as_export() if head else read_document(rules_file or STARTER_FILE)


def _default_head() -> "Revision | None":
    from dashboard.home import open_home  # with --rules, Django is never imported

    open_home()

    from rules_app.models import RuleSet

    rule_set = RuleSet.objects.default()
    return rule_set.head if rule_set else None


def _head_with_notice() -> "Revision | None":
    head = _default_head()
    if head is None or head.rule_set.is_starter:
        click.echo("note: using the starter rules; import a rule file, or give --rules", err=True)
    return head
