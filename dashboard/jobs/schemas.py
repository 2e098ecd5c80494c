from datetime import datetime

from ninja import Schema

from dashboard.jobs.models import Job


class ProblemOut(Schema):
    file: str
    line: int | None
    message: str


class JobOut(Schema):
    """Poll `/jobs/{id}` until its state is succeeded, failed or cancelled."""

    id: int
    kind: str
    title: str
    queue: str
    state: Job.State
    fraction: float | None
    note: str
    url: str
    problems: list[ProblemOut]
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class JobWithResult(JobOut):
    result: dict[str, object]


class ProcessOut(Schema):
    name: str
    kind: str
    queues: list[str]
    slots: int
    seen_at: datetime
