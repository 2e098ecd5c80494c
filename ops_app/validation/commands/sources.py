"""Where a command's cases come from, and the scripts and commands that were registered.

Django starts only for those, so an operator that has a kernel needs no home.
"""

from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path

import click

from dashboard.files.text import read_text
from dashboard.progress import no_progress
from ops_app.validation.engine.bench import Bench
from ops_app.validation.engine.candidates import Candidate
from ops_app.validation.engine.case_files import MAX_CASE_FILE_BYTES, read_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.references import Reference

case_option = click.option(
    "--case", "names", metavar="NAME", multiple=True, help="Only this case. Repeat it for more."
)
chip_option = click.option(
    "--chip", default="", help="Skip cases whose soc_series leaves this chip out."
)


def load_cases(path: Path, names: Collection[str]) -> list[Case]:
    return read_cases(read_text(path, MAX_CASE_FILE_BYTES), str(path), only=set(names))


def open_bench(chip: str, find_function: Callable[[str], Reference] | None = None) -> Bench:
    return Bench(cache(partial(registered_script, chip=chip)), chip, find_function)


def registered_script(op: str, chip: str = "") -> Reference | None:
    from dashboard.home import open_home

    open_home()

    from ops_app.validation.installed import script_reference

    return script_reference(op, chip, no_progress)


def registered_command(name: str) -> Callable[[Path], Candidate]:
    """Returns a function that makes the candidate, given a scratch folder."""
    from dashboard.home import open_home

    open_home()

    from ops_app.validation.installed import command_candidate, find_command

    return partial(command_candidate, find_command(name), no_progress)
