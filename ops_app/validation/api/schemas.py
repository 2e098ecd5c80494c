from datetime import datetime
from typing import Any

import msgspec
from ninja import Field, Schema

from dashboard.phrases import Message, in_english
from ops_app.validation.models import Result, Status, SuiteSchedule
from ops_app.validation.schedules import find_obstacles


class SuiteOut(Schema):
    id: int
    name: str
    op: str
    origin: str
    source: str
    revision: int
    case_count: int
    last_run_id: int | None
    is_edited: bool
    updated_at: datetime


class SuiteIn(Schema):
    name: str
    cases: str = Field(description="The text of a case file.")
    revision: int | None = Field(None, description="Refuses the change if the suite has moved on.")


class CaseOut(Schema):
    id: int | None = Field(description="None in a checkout's ATK suite until it is run or edited.")
    name: str
    cells: dict[str, str]


class RunOut(Schema):
    """One that was cancelled, or could not start, keeps the status pending: see `is_running`."""

    id: int
    suite_id: int
    job_id: int | None
    schedule_id: int | None
    candidate: str
    is_simulation: bool
    chip: str
    standard: str
    note: str
    version: str
    status: Status
    is_running: bool
    counts: dict[str, int]
    created_at: datetime
    url: str = Field(alias="get_absolute_url")


class ResultOut(Schema):
    run_id: int
    candidate: str = Field(alias="run.candidate")
    is_simulation: bool = Field(alias="run.is_simulation")
    position: int
    name: str
    status: Status
    findings: list[str]
    max_error: float | None
    candidate_seconds: float | None = Field(description="Of a function's call, or a whole command.")
    change: str
    trail: str = Field(description="Its last verdicts up to this one, oldest first: p or f.")
    is_flaky: bool
    failing_since_id: int | None
    last_passed_id: int | None
    url: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_findings(result: Result) -> list[str]:
        return [
            str(each).partition("\n")[0] for each in msgspec.convert(result.findings, list[Message])
        ]


class ResultDetail(ResultOut):
    cells: dict[str, str]
    outcome: dict[str, Any] = Field(description="As a case of `opatlas validate --json`.")

    @staticmethod
    def resolve_outcome(result: Result) -> Any:
        return in_english(result.outcome)


class HistoryOut(Schema):
    runs: list[RunOut]
    failing: list[ResultOut] = Field(alias="failing.results")
    fixed: list[ResultOut] = Field(alias="fixed.results")
    flaky: list[ResultOut] = Field(alias="flaky.results")
    failing_count: int = Field(alias="failing.total")
    fixed_count: int = Field(alias="fixed.total")
    flaky_count: int = Field(alias="flaky.total")


class CoverageOut(Schema):
    number: int
    cases: int
    device: Status | None = Field(None, alias="device.status")
    simulation: Status | None = Field(None, alias="simulation.status")


class ScheduleIn(Schema):
    candidate: str
    cron: str
    time_zone: str = "UTC"
    chip: str = ""
    paused: bool = False


class ScheduleOut(ScheduleIn):
    id: int
    suite_id: int
    upcoming: list[datetime]
    obstacle: str = Field(description="Why it cannot run, if it cannot.")

    @staticmethod
    def resolve_obstacle(schedule: SuiteSchedule) -> str:
        return str(find_obstacles([schedule]).get(schedule, ""))

    @staticmethod
    def resolve_upcoming(schedule: SuiteSchedule) -> list[datetime]:
        return [] if schedule.paused else schedule.upcoming()


class ProgramOut(Schema):
    name: str
    queue: str
    seconds: int
    memory_bytes: int


class ReferenceOut(Schema):
    op: str
    function: str = Field(alias="title")
    queue: str


class SetupOut(Schema):
    references: list[ReferenceOut]
    kernels: list[str]
    goldens: list[ProgramOut]
    commands: list[ProgramOut]


class ChannelIn(Schema):
    target: str
    suite: int | None = None


class ChannelOut(Schema):
    id: int
    target: str
    suite_id: int | None
