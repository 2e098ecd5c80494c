"""Options that the tiling commands share, and what they name."""

from pathlib import Path

import click

from dashboard.cli.options import EXISTING_FILE, Assignments
from dashboard.files.text import read_text
from tiling_app.engine import chips
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, parse_capacity
from tiling_app.engine.model import Model
from tiling_app.engine.reading import read_model, read_source

whole_numbers = Assignments(int, "a whole number")

model_argument = click.argument("path", metavar="MODEL", type=EXISTING_FILE)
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
    metavar="NAME",
    help=(
        f"{', '.join(chip.name for chip in chips.BUILT_IN_CHIPS)}, or a platform .ini file. "
        f"With no --chip and no --limit: {chips.DEFAULT_CHIP.name}."
    ),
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


def load_model(path: Path, name: str) -> Model:
    return read_model(read_source(path, str(path)), str(path), name)


def load_chip(name: str | None, overrides: dict[str, int]) -> chips.Chip | None:
    """Limits given without a chip stand alone: they are never mixed with a guessed chip's."""
    if name is None:
        return None if overrides else chips.DEFAULT_CHIP
    if name.lower().endswith(".ini") or Path(name).is_file():
        return chips.read_platform_file(read_text(Path(name), chips.MAX_PLATFORM_BYTES), name)
    return chips.find_chip(name)
