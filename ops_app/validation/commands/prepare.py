import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, OUTPUT_FOLDER, json_option
from dashboard.cli.output import print_json, print_problems, progress_bar
from dashboard.files.problems import InputError
from ops_app.validation.commands.sources import case_option, chip_option, load_cases, open_bench


@click.command()
@click.argument("cases_file", metavar="CASES.csv", type=EXISTING_FILE)
@click.option("--out", required=True, type=OUTPUT_FOLDER, help="A new or empty folder.")
@case_option
@chip_option
@json_option
def prepare(cases_file: Path, out: Path, names: tuple[str, ...], chip: str, as_json: bool) -> None:
    """Write a folder of inputs and goldens for each case, to be run on a device.

    Exits with 1 if a case had to be left out.
    """
    if out.is_dir() and any(out.iterdir()):
        raise InputError("is not empty, and old outputs there could pass for new ones", str(out))
    with progress_bar() as progress:
        written, left_out = open_bench(chip).prepare(load_cases(cases_file, names), out, progress)
    print_problems(left_out, "error")
    if as_json:
        problems = [each.as_json() for each in left_out]
        print_json({"cases": [case.name for case in written], "problems": problems})
    else:
        click.echo(f"Cases written to {out}: {len(written)}")
    if left_out:
        sys.exit(FINDINGS)
