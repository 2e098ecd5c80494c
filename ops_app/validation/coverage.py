"""The cases and current verdicts for each column of an operator's dtype matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Min

from dashboard.chips import soc_name
from dashboard.names import normalise
from ops_app.catalogue.engine.matrix import Column
from ops_app.validation.engine.signatures import Signature, covered_columns, signature_of_column
from ops_app.validation.models import SIMULATION, Result, SuiteCase

RESULT_FIELDS = ("position", "name", "signature", "status", "run__candidate")


@dataclass
class ColumnCoverage:
    number: int
    cases: int = 0
    # Each is a failing result if there is one, and otherwise one that passed.
    device: Result | None = None
    simulation: Result | None = None


def coverage(operator: str, chip: str, columns: Sequence[Column]) -> list[ColumnCoverage]:
    signatures = list(map(signature_of_column, columns))
    covered = [ColumnCoverage(column.number) for column in columns]

    def place(signature: str) -> list[ColumnCoverage]:
        return [covered[n] for n in covered_columns(Signature.parse(signature), signatures)]

    cases = SuiteCase.objects.filter(op_key=normalise(operator)).order_by()
    for signature, count in cases.values_list("signature").annotate(Count("pk")):
        for column in place(signature):
            column.cases += count
    current = Result.objects.current().filter(
        op_key=normalise(operator), run__chip__in=("", soc_name(chip))
    )
    alike = current.order_by().values("signature", "run__candidate", "status")
    one_of_each = alike.annotate(first=Min("pk")).values("first")
    results = Result.objects.filter(pk__in=one_of_each).failures_first()
    for result in results.select_related("run").only(*RESULT_FIELDS):
        for column in place(result.signature):
            if result.run.candidate == SIMULATION:
                column.simulation = column.simulation or result
            else:
                column.device = column.device or result
    return covered
