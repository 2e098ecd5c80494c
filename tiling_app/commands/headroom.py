from pathlib import Path

import click

from dashboard.chips import find_family
from dashboard.cli.options import EXISTING_PATH, json_option
from dashboard.cli.output import inert, print_json, print_table, progress_bar
from dashboard.files.problems import InputError
from tiling_app.commands import options
from tiling_app.commands.chips import load_chip
from tiling_app.engine.library import headroom as engine
from traces_app.engine.reader import read_trace

UNCOVERED_SHOWN = 5


@click.command()
@click.argument("path", metavar="PROFILE", type=EXISTING_PATH)
@options.chip_option
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="Rows to print.")
@json_option
def headroom(path: Path, chip_name: str, top: int, as_json: bool) -> None:
    """Compare the kernels of PROFILE, a folder or a kernel_details.csv, with built-in models.

    Without --chip, a profile that names its chip gets the commonest part of that family.
    """
    with progress_bar() as progress:
        trace = read_trace(path, progress, details=True)
        if not (trace.details and trace.details.kernels):
            raise InputError(engine.NO_KERNELS, str(path))
        family = find_family(trace.setup.chip)
        chip = load_chip(chip_name or (family.soc if family else ""))
        found = engine.headroom(trace.details.kernels, chip, progress)
    if as_json:
        print_json(found)
    else:
        print_headroom(found, top)
        if not chip_name:
            click.echo("Parts differ in cores and clock: name the one that ran this with --chip.")


def print_headroom(found: engine.Headroom, top: int) -> None:
    if not found.kernels:
        click.echo("No kernel has a built-in model and shapes. Level1 and above record shapes.")
        return
    print_table(
        ["Kernel", "Shape", "Runs", "Measured µs", "Estimate µs", "Limited by", "Est. gain µs"],
        (
            (
                *(each.type, each.shape_label, f"{each.count:,}"),
                *(f"{each.measured_us:,.1f}", f"{each.estimate_us:,.1f}"),
                *(each.bottleneck, f"{each.gain_us:,.0f}"),
            )
            for each in found.kernels[:top]
        ),
    )
    click.echo(
        f"On {found.chip}, the models cover {found.covered_us:,.0f} of {found.total_us:,.0f} µs "
        f"of kernels, and estimate a gain of {found.gain_us:,.0f} µs."
    )
    if longest := found.uncovered[:UNCOVERED_SHOWN]:
        times = (f"{inert(each.type)} {each.total_us:,.0f} µs" for each in longest)
        click.echo(f"Not covered, the longest first: {', '.join(times)}")
    if not found.is_fitted:
        click.echo("The models were fitted on Atlas A2 only, and not checked on this family.")
