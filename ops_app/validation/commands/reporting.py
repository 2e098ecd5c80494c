"""What `validate` and `compare` have in common: an option, and how results are printed."""

import click

from dashboard.cli.output import print_table
from ops_app.validation.engine.cases import STANDARDS
from ops_app.validation.engine.results import OutputResult

standard_option = click.option(
    "--standard",
    type=click.Choice(STANDARDS, case_sensitive=False),
    help="The precision standard, in place of the dtype's default.",
)


def print_worst(output: OutputResult, count: int) -> None:
    if output.diagnosis and output.diagnosis.worst:
        print_table(
            ["Index", "Actual", "Golden", "Actual bits", "Golden bits", "Rel. error", "ULP"],
            (
                (
                    each.index,
                    each.actual,
                    each.golden,
                    each.actual_bits,
                    each.golden_bits,
                    "-" if each.error is None else f"{each.error:.3g}",
                    "-" if each.ulp is None else each.ulp,
                )
                for each in output.diagnosis.worst[:count]
                if each.wrong == output.diagnosis.worst[0].wrong
            ),
        )
