from ops_app.validation.models.registered import Channel, Command, GoldenScript, GoldenTree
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
    "Result",
    "Run",
    "Status",
    "Suite",
    "SuiteCase",
    "SuiteSchedule",
]
