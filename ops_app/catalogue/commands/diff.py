import sys
from pathlib import Path

import click

from dashboard.cli import BAD_INPUT, FINDINGS
from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_problems, progress_bar
from dashboard.files.problems import InputError
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import (
    Source,
    definitions_only_option,
    from_paths,
    from_release,
)
from ops_app.catalogue.engine.diff import Change, diff_catalogues, in_order
from ops_app.catalogue.engine.layer_diff import diff_layers


@click.command()
@click.argument("old")
@click.argument("new")
@definitions_only_option
@json_option
def diff(old: str, new: str, definitions_only: bool, as_json: bool) -> None:
    """Show what changed from OLD to NEW. Each is a path, or else an imported release's name.

    Exits with 1 on a breaking change, and with 2 if a file could not be evaluated.
    """
    before, after = _load(old), _load(new)
    unread = before.unread | after.unread
    changes = diff_catalogues(before.catalogue, after.catalogue, unread)
    if not definitions_only:
        with progress_bar() as progress:
            changes = in_order(changes + diff_layers(before.layers, after.layers, progress))
    breaking = sum(change.breaking for change in changes)
    if as_json:
        problems = [problem.as_json() for problem in unread.values()]
        print_json({"breaking": breaking, "changes": in_english(changes), "problems": problems})
    else:
        for change in changes:
            _print_change(change)
        click.echo(f"Changes: {len(changes)}. Breaking: {breaking}.")
    print_problems(unread.values())
    if unread or breaking:
        sys.exit(BAD_INPUT if unread else FINDINGS)


def _load(name: str) -> Source:
    if not name:
        raise click.UsageError("OLD and NEW cannot be empty")
    if Path(name).exists():
        return from_paths(Path(name))
    try:
        return from_release(name)
    except InputError as error:
        raise InputError(f"is no file or folder, and {error}", name) from error


def _print_change(change: Change) -> None:
    chips = f" [{', '.join(change.chips)}]" if change.chips else ""
    label = click.style("breaking", "red") if change.breaking else "        "
    click.echo(f"{label}  {change.operator}{chips}: {change.message}")
    for detail in change.details:
        click.echo(f"            {detail}")
