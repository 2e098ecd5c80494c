"""Options that several subcommands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import click

T = TypeVar("T")

EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")


class Assignments(Generic[T]):
    """The callback of a repeated NAME=VALUE option: it gives the command a dict."""

    def __init__(self, convert: Callable[[str], T], expected: str) -> None:
        self.convert = convert
        self.expected = expected

    def __call__(
        self, ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
    ) -> dict[str, T]:
        values: dict[str, T] = {}
        for pair in pairs:
            name, equals, text = (part.strip() for part in pair.partition("="))
            if not (name and equals):
                raise click.BadParameter(f"{pair!r} is not of the form NAME=VALUE")
            if name in values:
                raise click.BadParameter(f"{name} is given twice")
            try:
                values[name] = self.convert(text)
            except ValueError:
                raise click.BadParameter(f"{name} must be {self.expected}, not {text!r}") from None
        return values
