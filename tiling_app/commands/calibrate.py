from pathlib import Path

import click
from msgspec.structs import asdict

from dashboard.cli.options import EXISTING_FILE, OUTPUT_FILE, json_option
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.files.text import read_text
from dashboard.files.writing import write_whole
from tiling_app.commands import options
from tiling_app.commands.numbers import amount
from tiling_app.engine.studies import calibration
from tiling_app.engine.studies.answers import Fit
from tiling_app.engine.studies.measurements import MAX_SEED, read_measurements
from tiling_app.engine.studies.sheets import MAX_SHEET_BYTES, Sheet


@click.command()
@options.model_argument
@click.argument("times", type=EXISTING_FILE)
@click.option(
    "--seed", type=click.IntRange(0, MAX_SEED), default=0, help="Picks the rows that are held back."
)
@click.option("--out", type=OUTPUT_FILE, help="Write the fitted model, in YAML.")
@options.model_name_option
@json_option
def calibrate(
    path: Path, times: Path, seed: int, out: Path | None, model_name: str, as_json: bool
) -> None:
    """Fit MODEL to TIMES, a CSV with a column for each axis and one named time."""
    model = options.load_model(path, model_name)
    rows = read_measurements(model, Sheet(read_text(times, MAX_SHEET_BYTES), str(times)))
    with progress_bar() as progress:
        fit = calibration.calibrate(model, rows, seed, progress)
    if out:
        write_whole(out, fit.definition.encode())
    if as_json:
        print_json(asdict(fit) | {"measured": [row.time for row in rows]})
    else:
        print_fit(fit)
        click.echo(f"wrote {out}" if out else "Give --out to write the fitted model.")


def print_fit(fit: Fit) -> None:
    print_table(
        ["Coefficient", "Before", "After", ""],
        (
            (
                name,
                amount(c.before),
                amount(c.after),
                "" if c.is_informed else "no row depends on it",
            )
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
    if fit.is_worse:
        click.echo("The fit is worse than the model was on the held-back rows: measure more.")
