from pathlib import Path

import click

from dashboard.cli.options import EXISTING_PATH
from dashboard.cli.output import print_problems, progress_bar
from dashboard.files.problems import InputError, Problem
from ops_app.catalogue.engine.catalogue import is_build_input
from ops_app.catalogue.engine.dumping import dump_line
from ops_app.catalogue.engine.reading import read_path


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH)
@click.option("--json", is_flag=True, expose_value=False, help="The output is JSON in any case.")
def dump(paths: tuple[Path, ...]) -> None:
    """Print one line of JSON for each operator that the files, folders or archives define.

    A file that cannot be evaluated is named on standard error, and the exit status is 2.
    """
    problems: list[Problem] = []
    for path in paths:
        try:
            with progress_bar() as progress:
                files = read_path(path, progress)
        except InputError as error:
            problems += error.problems
            continue
        files = [file for file in files if not is_build_input(file.file)]
        for file in files:
            for operator in file.operators:
                click.echo(dump_line(operator))
            warnings = (Problem(flaw.message, file.file, flaw.line) for flaw in file.flaws)
            print_problems(warnings, "warning")
        problems += [file.problem for file in files if file.problem]
    if problems:
        raise InputError.of(problems)
