from datetime import datetime

from ninja import Field, Schema

from dashboard.api.spec import ProblemOut
from dashboard.jobs.models import Job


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


class ListedJob(JobOut):
    created_by: str | None = Field(None, alias="created_by.username")
    parent_id: int | None
    worker: str
    attempt: int


class JobWithResult(ListedJob):
    result: dict[str, object]


class ProcessOut(Schema):
    name: str
    kind: str
    queues: list[str]
    slots: int
    seen_at: datetime


class QueueOut(Schema):
    name: str
    workers: int
    running: int
    waiting: int
    waiting_since: datetime | None
