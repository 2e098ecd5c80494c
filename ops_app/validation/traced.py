"""Suites from the shapes and dtypes that a stored trace used."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from dashboard.caching import cached
from ops_app.validation.engine.cases import Input
from ops_app.validation.models import Suite
from ops_app.validation.suites import TRACED, suite_of
from traces_app.models import StoredTrace

if TYPE_CHECKING:
    from ops_app.validation.engine.traced import TracedOperator


class OperatorSummary(NamedTuple):
    name: str
    cases: int
    calls: int
    nanoseconds: int
    inputs: tuple[Input, ...]  # of its longest-running case


def summarise(trace: StoredTrace) -> list[OperatorSummary]:
    def compute() -> list[OperatorSummary]:
        return [
            OperatorSummary(name, len(cases), calls, nanoseconds, cases[0].inputs)
            for name, cases, calls, nanoseconds in _operators(trace)
        ]

    return cached(("traced operators", trace.digest), compute)


def suite_from_trace(trace: StoredTrace, operators: Collection[str] = ()) -> Suite:
    """With no `operators`, it has the cases of all."""
    from ops_app.validation.engine.traced import cases_of

    cases = cases_of(_operators(trace), operators)
    names = list(dict.fromkeys(case.op for case in cases))
    title = f"{', '.join(names)} in {trace.name}" if operators else trace.name
    return suite_of(cases, title, f"{TRACED}: {trace.name}")


def _operators(trace: StoredTrace) -> list["TracedOperator"]:
    from ops_app.validation.engine.traced import traced_operators  # it imports NumPy

    return traced_operators(trace.load().details)
