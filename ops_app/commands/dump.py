import sys
from pathlib import Path

import click

from dashboard.cli import BAD_INPUT
from dashboard.cli.options import EXISTING_PATH
from dashboard.cli.output import print_problems, progress_bar
from dashboard.files.problems import Problem
from ops_app.definitions.dumping import dump_line
from ops_app.definitions.reading import read_path


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH)
@click.option("--json", is_flag=True, expose_value=False, help="The output is JSON in any case.")
def dump(paths: tuple[Path, ...]) -> None:
    """Print one line of JSON for each operator that the files or folders define.

    A file that cannot be evaluated is named on standard error, and the exit status is 2.
    """
    with progress_bar() as progress:
        files = [file for path in paths for file in read_path(path, progress)]
    for file in files:
        for operator in file.operators:
            click.echo(dump_line(operator))
        warnings = (Problem(str(flaw.message), file.file, flaw.line) for flaw in file.flaws)
        print_problems(warnings, "warning")
    if problems := [file.problem for file in files if file.problem]:
        print_problems(problems)
        sys.exit(BAD_INPUT)
