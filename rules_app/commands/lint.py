import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, json_option
from dashboard.cli.output import print_json
from dashboard.files.problems import Problem
from dashboard.files.text import read_text
from dashboard.phrases import in_english
from rules_app.engine.loading import lint_text
from rules_app.engine.reader import MAX_FILE_SIZE


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@json_option
def lint(files: tuple[Path, ...], strict: bool, as_json: bool) -> None:
    """Check rule files. Exits with 1 if one has an error."""
    found = [
        each for file in files for each in lint_text(read_text(file, MAX_FILE_SIZE), str(file))
    ]
    errors = sum(finding.severity == "error" for finding in found)
    if as_json:
        print_json({"problems": in_english(found)})
    else:
        for finding in found:
            message = f"{finding.severity}: {finding.message} [{finding.code}]"
            click.echo(Problem(message, finding.file, finding.line))
        click.echo(f"Errors: {errors}. Warnings: {len(found) - errors}.")
    if errors or (strict and found):
        sys.exit(FINDINGS)
