import json
from collections.abc import Sequence
from pathlib import Path

import click

from dashboard.cli.options import EXISTING_FOLDER, OUTPUT_FOLDER, Assignments, json_option
from dashboard.cli.output import print_json
from dashboard.files.problems import InputError
from ops_app.validation.commands.sources import registered_script
from ops_app.validation.engine.cases import Case, Input
from ops_app.validation.engine.folders import read_inputs, shapeless_inputs, write_tensors
from ops_app.validation.engine.kernels import find_kernel, kernel_names
from ops_app.validation.engine.kernels.base import Kernel
from ops_app.validation.engine.references import Golden
from ops_app.validation.engine.tensors import Tensor, format_of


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
    found = find_kernel(op) or registered_script(op)
    if found is None:
        raise InputError(
            f"{op} has no reference kernel, and no golden script from `opatlas goldens add`; "
            f"the kernels are {', '.join(kernel_names())}"
        )
    if names := ", ".join(shapeless_inputs(folder)):
        click.echo(f"Read as one axis, as there is no __shape_AxB in the name: {names}", err=True)
    inputs = read_inputs(folder)
    if isinstance(found, Kernel):
        goldens: Sequence[Golden | None] = found.compute(inputs, attributes)
    else:
        goldens = found.expect(Case(op, op, tuple(map(_described, inputs)), (), attributes), inputs)
    tensors = {index: golden.tensor for index, golden in enumerate(goldens) if golden}
    paths = [str(path) for path in write_tensors(out or folder, "golden", tensors)]
    if as_json:
        print_json({"goldens": paths})
    else:
        click.echo("\n".join(paths))


def _described(tensor: Tensor | None) -> Input:
    return Input("", None) if tensor is None else Input(format_of(tensor.dtype).name, tensor.shape)
