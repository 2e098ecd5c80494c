"""Where a command's rules come from."""

from pathlib import Path

import click

from dashboard.cli.options import EXISTING_FILE
from rules_app.engine.loading import STARTER_FILE, read_rulebook
from rules_app.engine.rulebook import Rulebook

rules_option = click.option(
    "--rules",
    "rules_file",
    type=EXISTING_FILE,
    help="A rule file. Default: the rule set that was imported last.",
)


def load_rulebook(rules_file: Path | None) -> Rulebook:
    if rules_file:
        return read_rulebook(rules_file)

    from dashboard.home import open_home  # with --rules, Django is never imported

    open_home()

    from rules_app.models import RuleSet

    rule_set = RuleSet.objects.default()
    if rule_set is None or rule_set.is_starter:
        click.echo("note: using the starter rules; import a rule file, or give --rules", err=True)
    return rule_set.head.rulebook if rule_set else read_rulebook(STARTER_FILE)
