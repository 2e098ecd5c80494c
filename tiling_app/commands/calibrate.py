import sys
from pathlib import Path

import click
from msgspec.structs import asdict

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, OUTPUT_FILE, json_option
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.files.text import read_text
from dashboard.files.writing import write_whole
from dashboard.phrases import in_english
from tiling_app.commands import options
from tiling_app.commands.chips import load_chip
from tiling_app.commands.options import amount
from tiling_app.engine.studies import calibration
from tiling_app.engine.studies.answers import Coefficient, Fit
from tiling_app.engine.studies.measurements import MAX_SEED, read_measurements
from tiling_app.engine.studies.sheets import MAX_SHEET_BYTES, Sheet


@click.command(epilog=options.LIBRARY_HELP)
@options.model_argument
@click.argument("times", type=EXISTING_FILE)
@options.chip_option
@click.option(
    "--time-scale",
    type=float,
    metavar="TIME",
    help="The time of one unit of cost, if the column's name and the chip's clock do not give it.",
)
@click.option(
    "--seed", type=click.IntRange(0, MAX_SEED), default=0, help="Picks the rows that are held back."
)
@click.option("--out", type=OUTPUT_FILE, help="Write the fitted model, in YAML.")
@options.model_name_option
@json_option
def calibrate(
    source: str,
    times: Path,
    chip_name: str,
    time_scale: float | None,
    seed: int,
    out: Path | None,
    model_name: str,
    as_json: bool,
) -> None:
    """Fit MODEL to TIMES, a CSV with a column for each axis and one such as time_us."""
    model = options.load_model(source, model_name)
    chip = load_chip(chip_name)
    measured = read_measurements(model, Sheet(read_text(times, MAX_SHEET_BYTES), str(times)), chip)
    scale = calibration.find_time_scale(model, measured, chip, time_scale)
    with progress_bar() as progress:
        fit = calibration.calibrate(model, measured.rows, scale, seed, progress)
    if out and not fit.objection:
        write_whole(out, fit.definition.encode())
    if as_json:
        extras = {"measured": [row.time for row in measured.rows], "objection": fit.objection}
        print_json(in_english(asdict(fit) | extras))
    else:
        print_fit(fit)
    if fit.objection:
        click.echo(f"not written: {fit.objection}", err=True)
        sys.exit(FINDINGS)
    if not as_json:
        click.echo(f"wrote {out}" if out else "Give --out to write the fitted model.")


def remark(coefficient: Coefficient) -> str:
    if coefficient.is_confounded:
        return "the rows cannot tell it from another"
    return "" if coefficient.is_informed else "no row depends on it"


def print_fit(fit: Fit) -> None:
    print_table(
        ["Coefficient", "Before", "After", ""],
        (
            (name, amount(c.before), amount(c.after), remark(c))
            for name, c in fit.coefficients.items()
        ),
    )
    print_table(
        ["Rows", "Count", "Mean error before", "After", "Worst error before", "After"],
        (
            (label, count, *map("{:.2%}".format, (old.mean, new.mean, old.worst, new.worst)))
            for label, (count, old, new) in (("Held back", fit.held_back), ("Fitted", fit.fitted))
        ),
    )
