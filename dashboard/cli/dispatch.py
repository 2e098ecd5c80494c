"""Finds a subcommand by name and imports only that one, so that each starts quickly."""

import atexit
import gc
import io
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import click

from dashboard import FEATURE_APPS, __version__
from dashboard.files.problems import InputError

FINDINGS = 1
BAD_INPUT = 2


class Subcommand(NamedTuple):
    """One row of an app's `commands.SUBCOMMANDS`."""

    name: str  # "tile", or "ops dump" for a member of a group
    summary: str
    target: str  # "package.module:click_command"
    needs_home: bool = False  # its module imports models, so Django starts first
    migrates: bool = True  # False to leave the database unmigrated, as a backup must

    def load(self, ctx: click.Context) -> click.Command:
        if self.needs_home:
            home = import_module("dashboard.home")
            ctx.with_resource(home.reporting_database_errors())
            start = home.open_home if self.migrates else home.start_django
            start()
        module, _, attribute = self.target.partition(":")
        command: click.Command = getattr(import_module(module), attribute)
        return command


class LazyGroup(click.Group):
    def __init__(self, *args: Any, subcommands: dict[str, Subcommand], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.subcommands = subcommands

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys(name.split()[0] for name in self.subcommands))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.subcommands:
            return self.subcommands[cmd_name].load(ctx)
        members = {
            name.removeprefix(f"{cmd_name} "): subcommand
            for name, subcommand in self.subcommands.items()
            if name.startswith(f"{cmd_name} ")
        }
        if members:
            return LazyGroup(cmd_name, subcommands=members)
        from difflib import get_close_matches  # needed only for a typo

        # Check for a typo first: starting Django to ask it would create a home.
        if meant := get_close_matches(cmd_name, self.list_commands(ctx), 1, cutoff=0.75):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {meant[0]!r}?")
        return None if ctx.parent else django_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, row.summary) for name, row in self.subcommands.items()])


def django_command(name: str) -> click.Command | None:
    """Django's own subcommand of that name, such as migrate or createsuperuser."""
    import_module("dashboard.home").start_django()
    management = import_module("django.core.management")
    if name not in management.get_commands():
        return None
    return click.Command(
        name,
        params=[click.Argument(["args"], nargs=-1, type=click.UNPROCESSED)],
        callback=lambda args: management.execute_from_command_line(["opatlas", name, *args]),
        context_settings={"ignore_unknown_options": True},
        add_help_option=False,
    )


def build_command() -> click.Command:
    group = LazyGroup(
        "opatlas",
        help="Rules, operators, tiling and validation for Huawei Ascend (CANN).",
        epilog="Django's own subcommands, such as createsuperuser, work too.",
        context_settings={"help_option_names": ["-h", "--help"]},
        subcommands={
            subcommand.name: subcommand
            for app in ("dashboard", *FEATURE_APPS)
            if find_spec(f"{app}.commands")
            for subcommand in import_module(f"{app}.commands").SUBCOMMANDS
        },
    )
    return click.version_option(__version__, prog_name="opatlas")(group)


def main(args: list[str] | None = None) -> None:
    # By default the collector walks every imported module's objects many times, and again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack "µ"
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_command().main(args, prog_name="opatlas")
    except InputError as error:
        for problem in error.problems:
            click.echo(f"error: {problem}", err=True)
        sys.exit(BAD_INPUT)
    except OSError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)
