from ops_app.validation.models.registered import (
    Channel,
    Command,
    GoldenScript,
    GoldenTree,
    ReferenceFunction,
)
from ops_app.validation.models.runs import DUMPS, SIMULATION, Result, Run, Status, SuiteSchedule
from ops_app.validation.models.suites import PackedCases, Suite, SuiteCase

__all__ = [
    "DUMPS",
    "SIMULATION",
    "Channel",
    "Command",
    "GoldenScript",
    "GoldenTree",
    "PackedCases",
    "ReferenceFunction",
    "Result",
    "Run",
    "Status",
    "Suite",
    "SuiteCase",
    "SuiteSchedule",
]
