import shutil
from pathlib import Path

import click

from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_table
from dashboard.files.problems import InputError
from ops_app.validation.commands.functions import (
    METAVAR,
    check_loads,
    device_option,
    interpreter_of,
    python_option,
)
from ops_app.validation.commands.programs import (
    LIMIT_HEADINGS,
    find_program,
    limit_cells,
    program_options,
    save_checked,
)
from ops_app.validation.engine.external.functions import Location
from ops_app.validation.installed import find_command
from ops_app.validation.models import DUMPS, SIMULATION, Command, SuiteSchedule


@click.command()
@click.argument("name")
@click.argument("command", nargs=-1, required=True, metavar=f"{METAVAR} | -- PROGRAM [ARGUMENT]...")
@python_option
@device_option
@program_options
def add(
    name: str, command: tuple[str, ...], python: str | None, device: str, **options: object
) -> None:
    """Register a command that runs a case on a device. The same NAME again replaces it.

    It is a function, or a program. With no FUNCTION, a case's op_name names it.
    An executable FILE.py is a program, unless you give a FUNCTION, --python or --device.

    A program runs in the current folder, with a case's folder as its last argument. It reads
    input_* and case.json there, and writes output_<i>_<dtype>.bin or .npy beside them.
    """
    if name.casefold() in (SIMULATION, DUMPS):
        raise InputError(f"{name} is the name of a built-in candidate")
    registered = Command.objects.filter(name=name).first() or Command(name=name)
    vars(registered).update(options, folder=str(Path.cwd()), file="", function="", device=device)
    is_program = len(command) > 1 or (shutil.which(command[0]) and not (python or device))
    if not is_program and (location := Location.parse(command[0])):
        interpreter = interpreter_of(python, registered.limits)
        check_loads(location, interpreter)
        registered.arguments = [interpreter.python]
        registered.file, registered.function = str(location.file), location.function
    elif python or device:
        raise click.UsageError(f"--python and --device are for a function: {METAVAR}.")
    else:
        registered.arguments = [find_program(command[0]), *command[1:]]
    save_checked(registered)
    click.echo(f"Registered {name}, for workers of the queue {registered.queue}.")


@click.command("list")
@json_option
def list_commands(as_json: bool) -> None:
    """List the registered commands."""
    commands = Command.objects.all()
    if as_json:
        print_json({"candidates": list(commands.values())})
    else:
        rows = ([each.name, each.line, *limit_cells(each)] for each in commands)
        print_table(["Name", "Command", *LIMIT_HEADINGS], rows)


@click.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a command. Its runs stay, and its schedules are reported as unable to run."""
    find_command(name).delete()
    click.echo(f"Removed {name}.")
    for schedule in SuiteSchedule.objects.filter(candidate=name, paused=False):
        click.echo(f"The schedule {schedule} of {schedule.suite} can no longer run.")
