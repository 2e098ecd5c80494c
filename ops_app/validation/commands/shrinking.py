"""`validate --shrink`."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from dashboard.files.problems import InputError
from dashboard.files.writing import write_whole
from dashboard.progress import Progress
from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.formats import shape_text
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.engine.shrinking import shrink, shrunk_name


def write_shrunk(
    file: Path,
    cases: Sequence[Case],
    results: Sequence[CaseResult],
    check: Callable[[Case], CaseResult],
    progress: Progress,
) -> None:
    """Reports on standard error, which leaves the results alone on standard output."""
    small: dict[str, Case] = {}
    for case, result in zip(cases, results, strict=True):
        if result.status != "failed":
            continue
        try:
            found = shrink(case, shrunk_name(case, small), check, progress).case
        except InputError as error:
            click.echo(str(error), err=True)
        else:
            small[found.name] = found
            click.echo(f"{case.name} shrinks from {_shapes(case)} to {_shapes(found)}", err=True)
    if small:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, write_cases(small.values()).encode())


def _shapes(case: Case) -> str:
    return ", ".join(shape_text(each.shape) for each in case.inputs if each.shape is not None)
