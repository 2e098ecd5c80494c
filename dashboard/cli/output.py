"""What a subcommand prints: JSON for programs, tables and progress bars for people.

rich is imported where it is used, as it costs more than a small `--json` command does in all.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
import msgspec

from dashboard.files.problems import Problem
from dashboard.progress import Progress, no_progress

UNWRAPPED_WIDTH = 10_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but the tab and the line feed


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def inert(text: object) -> str:
    """Without control characters, by which a file's text could steer the terminal."""
    return _CONTROL.sub("", str(text))


def print_problems(problems: Iterable[Problem], label: str = "error") -> None:
    for problem in problems:
        click.echo(f"{label}: {inert(problem)}", err=True)


def abridged(names: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    if title:
        click.secho(title, bold=True)
    # Without markup, a user's "[bold]" stays text. In a pipe, each row stays on one line.
    width = None if sys.stdout.isatty() else UNWRAPPED_WIDTH
    Console(markup=False, highlight=False, emoji=False, width=width).print(table, "")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws on standard error, and only where that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def show(done: float, total: float, note: str = "") -> None:
            bar.update(task, completed=done, total=total or None, description=note)

        yield show
