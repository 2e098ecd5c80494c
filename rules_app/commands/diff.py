import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, json_option
from dashboard.cli.output import print_json
from rules_app.engine.diff import VersionDiff, diff_rulebooks
from rules_app.engine.loading import read_rulebook
from rules_app.engine.reports import diff_json


@click.command()
@click.argument("old", type=EXISTING_FILE)
@click.argument("new", type=EXISTING_FILE)
@click.option("--exit-code", is_flag=True, help="Exit with 1 if the rules differ.")
@json_option
def diff(old: Path, new: Path, exit_code: bool, as_json: bool) -> None:
    """Show how the rules in effect differ between two rule files, for each version they name."""
    diffs = diff_rulebooks(read_rulebook(old), read_rulebook(new))
    if as_json:
        print_json({"changes": diff_json(diffs)})
    elif not diffs:
        click.echo("Both files have the same rules in effect.")
    else:
        for version_diff in diffs:
            _print_diff(version_diff)
    if diffs and exit_code:
        sys.exit(FINDINGS)


def _print_diff(version_diff: VersionDiff) -> None:
    click.secho(version_diff.label, bold=True)
    for rule in version_diff.rules:
        click.echo(f"  {rule.kind} {rule.api} ({rule.section})")
        for pattern in rule.removed:
            click.secho(f"    - {pattern}", fg="red")
        for pattern in rule.added:
            click.secho(f"    + {pattern}", fg="green")
