"""What `validate` and `compare` have in common: an option, and how results are printed."""

import click

from dashboard.cli.output import print_table
from ops_app.validation.engine.cases import STANDARDS
from ops_app.validation.engine.results import Element, OutputResult

standard_option = click.option(
    "--standard",
    type=click.Choice(STANDARDS, case_sensitive=False),
    help="The precision standard, in place of the dtype's default.",
)


def print_worst(output: OutputResult, count: int) -> None:
    if output.diagnosis and output.diagnosis.worst:
        worst = [
            x for x in output.diagnosis.worst[:count] if x.wrong == output.diagnosis.worst[0].wrong
        ]
        measures = ["Error", "Allowed"] if worst[0].allowed is not None else ["Rel. error"]
        headings = ["Index", "Actual", "Golden", "Actual bits", "Golden bits", *measures, "ULP"]
        print_table(headings, (_cells(each, len(measures) > 1) for each in worst))


def _cells(element: Element, with_allowed: bool) -> list[object]:
    measures = [element.distance, element.allowed] if with_allowed else [element.error]
    return [
        element.index,
        element.actual,
        element.golden,
        element.actual_bits,
        element.golden_bits,
        *("-" if each is None else f"{each:.3g}" for each in measures),
        "-" if element.ulp is None else element.ulp,
    ]
