import math
import re
import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import EXISTING_FILE, json_option
from dashboard.cli.output import print_json
from dashboard.files.problems import InputError
from dashboard.phrases import in_english
from ops_app.validation.commands.reporting import print_worst, standard_option
from ops_app.validation.engine.candidates import open_wider
from ops_app.validation.engine.cases import DEFAULT_ATOL, Tolerance
from ops_app.validation.engine.compare import compare
from ops_app.validation.engine.formats import Shape, shape_text
from ops_app.validation.engine.tensor_files import (
    SHAPE_PATTERN,
    StoredTensor,
    is_npy,
    open_alike,
    open_tensor,
    parse_shape,
    read_label,
)
from ops_app.validation.engine.tensors import format_of

TOLERANCE = click.FloatRange(min=0)


@click.command("compare")
@click.argument("actual", metavar="A", type=EXISTING_FILE)
@click.argument("golden", metavar="B", type=EXISTING_FILE)
@click.option("--dtype", help="For files whose names do not say.")
@click.option("--shape", metavar="AxB", help="For files whose names do not say.")
@standard_option
@click.option("--rtol", type=TOLERANCE, help="Relative tolerance.")
@click.option("--ptol", type=TOLERANCE, help="The share of elements that may be wrong.")
@click.option("--atol", type=TOLERANCE, default=DEFAULT_ATOL, help="Absolute tolerance.")
@click.option("--third", type=EXISTING_FILE, help="Another implementation's, for cross_check.")
@json_option
def compare_files(
    actual: Path,
    golden: Path,
    dtype: str | None,
    shape: str | None,
    standard: str | None,
    rtol: float | None,
    ptol: float | None,
    atol: float,
    third: Path | None,
    as_json: bool,
) -> None:
    """Compare tensor file A with the golden B, and say where they differ.

    Each is a .npy file, or raw values named like output_0_float16__shape_8x256.bin.
    """
    if shape and not re.fullmatch(SHAPE_PATTERN, shape):
        raise click.BadParameter("write it as 8x256", param_hint="--shape")
    if any(math.isnan(value or 0) for value in (rtol, ptol, atol)):
        raise click.UsageError("A tolerance cannot be NaN.")
    paths = [golden, actual, *([third] if third else [])]
    stated = parse_shape(shape) if shape else None
    if wider := _wider_golden(actual, golden, dtype, stated):
        expected, (found, *other) = wider, open_alike(paths[1:], dtype, wider.shape)
    else:
        expected, found, *other = open_alike(paths, dtype, stated)
    result = compare(
        found,
        expected,
        standard=standard or ("cross_check" if third else ""),
        tolerance=Tolerance(rtol, ptol, atol),
        third=other[0] if other else None,
    )
    if as_json:
        print_json(in_english(result))
    else:
        tensor = f"{result.dtype} {shape_text(result.shape)}"
        click.secho(f"{result.status}: {tensor}, by {result.standard}", bold=True)
        click.echo(result.summary)
        if result.caveat:
            click.echo(result.caveat)
        for pattern in result.diagnosis.patterns if result.diagnosis else []:
            click.echo(pattern.statement)
        click.echo()
        print_worst(result, 10)
    if result.status != "passed":
        sys.exit(FINDINGS)


def _wider_golden(
    actual: Path, golden: Path, dtype: str | None, shape: Shape | None
) -> StoredTensor | None:
    try:
        found = open_tensor(actual, dtype, shape)
    except InputError:  # only the golden's name may say what it holds
        return None
    is_shaped = shape or is_npy(actual) or read_label(actual).shape
    return open_wider(golden, format_of(found.dtype).name, found.shape if is_shaped else None)
