import json
from pathlib import Path

import click

from dashboard.cli.options import EXISTING_FOLDER, OUTPUT_FOLDER, Assignments, json_option
from dashboard.cli.output import print_json
from dashboard.files.problems import InputError
from ops_app.validation.engine.folders import read_inputs, shapeless_inputs, write_tensors
from ops_app.validation.engine.kernels import find_kernel, kernel_names


@click.command()
@click.argument("op")
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@click.option(
    "--attr",
    "attributes",
    metavar="NAME=VALUE",
    multiple=True,
    callback=Assignments(json.loads, "a JSON literal, such as 36, 7.0 or true"),
    help="An attribute of the operator. Repeat it for each.",
)
@click.option("--out", type=OUTPUT_FOLDER, help="Where to write the goldens.  [default: DIR]")
@json_option
def reference(
    op: str, folder: Path, attributes: dict[str, object], out: Path | None, as_json: bool
) -> None:
    """Compute the goldens of operator OP.

    Reads DIR/input_<i>_<dtype>[__shape_AxB].{bin,npy}, and writes
    golden_<i>_<dtype>__shape_AxB.bin in place of any earlier goldens.
    """
    kernel = find_kernel(op)
    if kernel is None:
        raise InputError(f"{op} has no reference kernel; there are {', '.join(kernel_names())}")
    if names := ", ".join(shapeless_inputs(folder)):
        click.echo(f"Read as one axis, as there is no __shape_AxB in the name: {names}", err=True)
    goldens = kernel.compute(read_inputs(folder), attributes)
    tensors = {index: golden.tensor for index, golden in enumerate(goldens) if golden}
    paths = [str(path) for path in write_tensors(out or folder, "golden", tensors)]
    if as_json:
        print_json({"goldens": paths})
    else:
        click.echo("\n".join(paths))
