import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from dashboard import __version__
from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, OUTPUT_FILE, Assignments, json_option
from dashboard.cli.output import print_table, progress_bar
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of, read_text
from dashboard.files.writing import write_whole
from tiling_app.commands import options
from tiling_app.commands.chips import chip_unless_limits
from tiling_app.commands.options import amount
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.studies import exports
from tiling_app.engine.studies.answers import DEFAULT_TILINGS, MAX_TILINGS, Choice
from tiling_app.engine.studies.selection import choose_tilings, served
from tiling_app.engine.studies.shapes import sweep_shapes
from tiling_app.engine.studies.sheets import MAX_SHEET_BYTES, Sheet
from tiling_app.engine.studies.sweep import Swept
from tiling_app.engine.studies.sweeping import solve_shapes
from tiling_app.engine.yaml_writer import write_yaml


def format_of(path: Path) -> str:
    return path.suffix[1:].lower()


def check_outputs(
    ctx: click.Context, param: click.Parameter, paths: tuple[Path, ...]
) -> tuple[Path, ...]:
    """Refuses a bad path before the sweep, which may take minutes."""
    for path in paths:
        if format_of(path) not in exports.CONTENT_TYPES:
            raise click.BadParameter(f"{path} must end in .{', .'.join(exports.CONTENT_TYPES)}")
        if not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {path.parent}")
    return paths


@click.command(epilog=options.LIBRARY_HELP)
@options.model_argument
@click.option(
    "--shape",
    "sizes",
    multiple=True,
    metavar="NAME=SIZES",
    callback=Assignments(str, "sizes"),
    help='A size, a list, or a range: 512, "16, 48", 1..8192, 16..8192:16, 1..8192x2. Repeats.',
)
@click.option("--csv", "table", type=EXISTING_FILE, help="Shapes, with a column for each axis.")
@options.chip_option
@options.limit_option
@click.option(
    "--tilings",
    "most",
    type=click.IntRange(1, MAX_TILINGS),
    metavar="K",
    help="Serve every shape with the K tilings of least worst-case loss.",
)
@click.option(
    "--out",
    "outputs",
    multiple=True,
    type=OUTPUT_FILE,
    callback=check_outputs,
    help="Write a C++ header (.h), a Python module (.py), a .csv or a .json. Repeats.",
)
@options.time_limit_option
@options.model_name_option
@json_option
def sweep(
    source: str,
    sizes: dict[str, str],
    table: Path | None,
    chip_name: str,
    overrides: dict[str, int],
    most: int | None,
    outputs: tuple[Path, ...],
    time_limit: float,
    model_name: str,
    as_json: bool,
) -> None:
    """Find the best tiling of MODEL for each of many shapes, and where it changes."""
    model = options.load_model(source, model_name)
    chip = chip_unless_limits(chip_name, overrides)
    limits = limits_for(model, chip, overrides)
    sheet = Sheet(read_text(table, MAX_SHEET_BYTES), str(table)) if table else None
    shapes = sweep_shapes(model, sizes, limits, sheet)
    with progress_bar() as progress:
        points = solve_shapes(model, shapes, limits, time_limit, progress, os.cpu_count() or 1)
        swept = Swept(model, limits, points)
        if all(point.status == "error" for point in swept.points):
            raise InputError(swept.points[0].problem)
        choices = choose_tilings(swept, most, progress) if most and swept.tilings else []
    provenance: dict[str, object] = {
        "model": model.name,
        "model_sha256": digest_of(write_yaml(model).encode()),
        "opatlas_version": __version__,
        "chip": chip and chip.name,
        "limits": limits,
        "time_limit": time_limit,
    }
    best = swept
    if choices:
        swept = served(swept, choices[-1])
        provenance |= choices[-1].summary
    if not swept.tilings:  # code would have nothing to look up
        outputs = tuple(each for each in outputs if format_of(each) not in exports.CODE)
    exporter = exports.Exporter(swept, provenance, best, most or DEFAULT_TILINGS)
    files = {each: exporter.export(format_of(each)) for each in outputs}
    for output, file in files.items():
        write_whole(output, file.text.encode())
    if as_json:
        click.echo(exporter.json())
    else:
        print_sweep(swept, choices, outputs)
        if any(format_of(each) in exports.CODE for each in outputs):
            click.echo(exporter.lookup.coverage.statement)
        click.echo(f"chip: {chip.name if chip else 'the limits given'}")
    if not all(point.tiling for point in swept.points):
        sys.exit(FINDINGS)


def print_sweep(swept: Swept, choices: list[Choice], outputs: Sequence[Path]) -> None:
    """If files were written, the table has only the shapes that have no tiling."""
    names = swept.model.searched_names
    estimate = f"{swept.model.unit}, model estimate".removeprefix(", ")
    if stretches := [each for each in swept.stretches if not (outputs and each.tiling)]:
        print_table(
            [*swept.other_names, swept.main_name, *names, f"Cost at the last ({estimate})"],
            (
                (
                    *each.others,
                    each.first if each.first == each.last else f"{each.first}..{each.last}",
                    *(each.tiling or ["–"] * len(names)),
                    each.end.problem or amount(each.end.cost or 0),
                )
                for each in stretches
            ),
        )
    if choices:
        print_table(
            ["Tilings", "Worst loss", "Mean loss", ""],
            (
                (each.count, f"{each.worst_loss:.2%}", f"{each.mean_loss:.2%}", proof(each))
                if each.tilings
                else (each.count, "–", "–", "too few to fit every shape")
                for each in choices
            ),
        )
    counts = Counter(point.status for point in swept.points)
    states = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    click.echo(f"shapes: {states}; tilings: {len(swept.tilings):,}")
    for output in outputs:
        click.echo(f"wrote {output}")


def proof(choice: Choice) -> str:
    return "" if choice.is_proven else "not proven"
