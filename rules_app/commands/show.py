from pathlib import Path

import click

from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_table
from rules_app.commands.source import load_rulebook, rules_option
from rules_app.engine.reports import in_effect_json


@click.command()
@click.option("--cann", required=True, metavar="VERSION", help="Such as 8.0.RC1.")
@click.option("--torch", required=True, metavar="VERSION", help="Such as 2.1.0.")
@rules_option
@json_option
def show(cann: str, torch: str, rules_file: Path | None, as_json: bool) -> None:
    """Show the rules in effect for a CANN and a torch version, and the entry each came from."""
    book = load_rulebook(rules_file)
    in_effect = book.in_effect(cann, torch)
    if in_effect.fallback:
        click.echo(f"note: {in_effect.fallback}", err=True)
    if as_json:
        print_json(in_effect_json(book, in_effect))
        return
    rows = [
        (rule.section, rule.api, book.entries[rule.entry].label, "\n".join(rule.patterns))
        for rule in in_effect.rules
    ]
    print_table(("Section", "API", "From entry", "Patterns"), rows, str(in_effect.used))
