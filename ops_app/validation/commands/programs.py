"""What the commands that run or register a program have in common."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size

if TYPE_CHECKING:  # `validate` uses this module too, and starts without Django
    from ops_app.validation.models.registered import Program

Function = TypeVar("Function", bound=Callable[..., None])

DEFAULT_SECONDS = 600
DEFAULT_MEBIBYTES = 16 * 1024
LIMIT_HEADINGS = ["Queue", "Time limit", "Memory limit"]

option = partial(click.option, show_default=True)


def program_options(function: Function) -> Function:
    from dashboard.jobs.models import LONG

    queue = option("--queue", default=LONG, help="Only workers of this queue run it.")
    return queue(limit_options(function))


def limit_options(function: Function) -> Function:
    timeout = option(
        "--timeout",
        "seconds",
        type=click.IntRange(1, 7 * 24 * 3600),
        default=DEFAULT_SECONDS,
        help="Seconds that it may take for one case.",
    )
    memory = option(
        "--memory",
        "memory_bytes",
        type=click.IntRange(16, 2**24),
        default=DEFAULT_MEBIBYTES,
        callback=lambda _context, _option, mebibytes: mebibytes * MIB,
        help="MiB that it may allocate.",
    )
    return timeout(memory(function))


def find_program(name: str) -> str:
    """An absolute path. Links are kept, as a virtual environment works only through its link."""
    if found := shutil.which(name):
        return str(Path(found).absolute())
    raise InputError(f"{name} is not a program that can be run on this machine")


def save_checked(program: "Program") -> None:
    from django.core.exceptions import ValidationError

    try:
        program.full_clean()
    except ValidationError as error:
        faults = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise InputError(" ".join(faults)) from error
    program.save()


def limit_cells(program: "Program") -> list[str]:
    return [program.queue, f"{program.seconds} s", format_size(program.memory_bytes)]
