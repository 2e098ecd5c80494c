"""Python functions that are named on the command line."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import click

from dashboard.files.problems import InputError
from ops_app.validation.commands.programs import find_program
from ops_app.validation.engine.external.calls import Interpreter
from ops_app.validation.engine.external.functions import (
    Function,
    FunctionCandidate,
    FunctionReference,
    Location,
)
from ops_app.validation.engine.external.processes import Limits

METAVAR = "FILE.py[:FUNCTION]"

python_option = click.option(
    "--python",
    metavar="INTERPRETER",
    help="The one that has the functions' packages.  [default: OpAtlas's own, with NumPy]",
)
device_option = click.option(
    "--device", default="", help="Move a candidate function's inputs there: npu, npu:1, cuda."
)


def locate(text: str) -> Location:
    if location := Location.parse(text):
        return location
    raise InputError(f"{text} is no function; write it as {METAVAR}")


def interpreter_of(python: str | None, limits: Limits) -> Interpreter:
    return Interpreter(Path.cwd(), find_program(python or sys.executable), limits)


def check_loads(location: Location, interpreter: Interpreter, op: str = "") -> None:
    """A file that does not import, or lacks the function, is bad input and no case's error."""
    callee = location.callee(op, interpreter)
    try:
        parameters = callee.parameters()
    except InputError as error:
        if "ModuleNotFoundError" in str(error):
            raise InputError(f"{error}. Name an interpreter that has it with --python.") from error
        raise
    if parameters is None and callee.name:
        raise callee.missing


def function_references(
    location: Location, interpreter: Interpreter
) -> Callable[[str], FunctionReference]:
    check_loads(location, interpreter)
    return cache(lambda op: FunctionReference(location.callee(op, interpreter)))


def function_candidate(
    location: Location, interpreter: Interpreter, device: str
) -> FunctionCandidate:
    check_loads(location, interpreter)
    find = cache(lambda op: Function(location.callee(op, interpreter, device)))
    return FunctionCandidate(f"function {location}", find)
