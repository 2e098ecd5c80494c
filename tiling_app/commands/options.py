"""What the tiling commands share: options, the model that they name, and how costs print."""

from pathlib import Path

import click

from dashboard.cli.options import Assignments
from dashboard.cli.output import print_problems
from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, parse_capacity, parse_size
from tiling_app.engine.library import LIBRARY, find_built_in
from tiling_app.engine.model import Model
from tiling_app.engine.reading import read_models, read_source

whole_numbers = Assignments(parse_size, "a whole number")

model_argument = click.argument("source", metavar="MODEL")
LIBRARY_HELP = f"MODEL is a YAML or ATT C++ file, or one of the built-in {', '.join(LIBRARY)}."
model_name_option = click.option(
    "--model",
    "model_name",
    default="",
    metavar="NAME",
    help="Which model, if the file has several.",
)
chip_option = click.option(
    "--chip",
    "chip_name",
    default="",
    metavar="NAME",
    help=f"A part, a family such as 910B, or a platform .ini file.  [default: {DEFAULT_CHIP.name}]",
)
limit_option = click.option(
    "--limit",
    "overrides",
    multiple=True,
    metavar="BUFFER=BYTES",
    callback=Assignments(parse_capacity, "a number of bytes, such as 196608 or 192K"),
    help="A capacity, in place of the chip's. Repeats.",
)
time_limit_option = click.option(
    "--time-limit",
    type=float,
    default=DEFAULT_TIME_LIMIT,
    show_default=True,
    metavar="SECONDS",
    help="Then settle for the best tiling found.",
)


def load_model(source: str, name: str) -> Model:
    """A file, or else the built-in model of that name."""
    path = Path(source)
    if path.is_dir() or not path.exists():
        if built_in := find_built_in(source):
            return built_in.model
        cause = say("is neither a file nor one of the built-in {names}", names=", ".join(LIBRARY))
        raise InputError(cause, source)
    read = read_models(read_source(path, str(path)), str(path), path)
    if not name:
        print_problems(read.problems, "left out")
    return read.pick(name, str(path))


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value:,.7g}"
