"""What `goldens add` and `candidates add` have in common."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click
from django.core.exceptions import ValidationError

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size
from dashboard.jobs.models import LONG
from ops_app.validation.models.registered import Program

Function = TypeVar("Function", bound=Callable[..., None])

DEFAULT_SECONDS = 600
DEFAULT_MEBIBYTES = 16 * 1024
LIMIT_HEADINGS = ["Queue", "Time limit", "Memory limit"]


def program_options(function: Function) -> Function:
    for option in (
        click.option(
            "--memory",
            "memory_bytes",
            type=click.IntRange(16, 2**24),
            default=DEFAULT_MEBIBYTES,
            show_default=True,
            callback=lambda _context, _option, mebibytes: mebibytes * MIB,
            help="MiB that it may allocate.",
        ),
        click.option(
            "--timeout",
            "seconds",
            type=click.IntRange(1, 7 * 24 * 3600),
            default=DEFAULT_SECONDS,
            show_default=True,
            help="Seconds that it may take for one case.",
        ),
        click.option(
            "--queue", default=LONG, show_default=True, help="Only workers of this queue run it."
        ),
    ):
        function = option(function)
    return function


def find_program(name: str) -> str:
    """Absolute, with links kept: a virtual environment's interpreter is known by its link."""
    if found := shutil.which(name):
        return str(Path(found).absolute())
    raise InputError(f"{name} is not a program that can be run on this machine")


def save_checked(program: Program) -> None:
    try:
        program.full_clean()
    except ValidationError as error:
        faults = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise InputError(" ".join(faults)) from error
    program.save()


def limit_cells(program: Program) -> list[str]:
    return [program.queue, f"{program.seconds} s", format_size(program.memory_bytes)]
