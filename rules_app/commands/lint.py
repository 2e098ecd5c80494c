import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, json_option
from dashboard.cli.output import print_json
from dashboard.files.problems import Problem
from dashboard.files.text import read_text
from rules_app.engine.loading import lint_text
from rules_app.engine.reader import MAX_FILE_SIZE
from rules_app.engine.reports import defect_json


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@json_option
def lint(files: tuple[Path, ...], strict: bool, as_json: bool) -> None:
    """Check rule files. Exits with 1 if one has an error."""
    found = [
        (str(file), defect)
        for file in files
        for defect in lint_text(read_text(file, MAX_FILE_SIZE), str(file))
    ]
    errors = sum(defect.severity == "error" for _, defect in found)
    if as_json:
        print_json({"problems": [{"file": file} | defect_json(defect) for file, defect in found]})
    else:
        for file, defect in found:
            message = f"{defect.severity}: {defect.message} [{defect.code}]"
            click.echo(Problem(message, file, defect.line))
        click.echo(f"Errors: {errors}. Warnings: {len(found) - errors}.")
    if errors or (strict and found):
        sys.exit(FINDINGS)
