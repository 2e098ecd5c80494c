"""What an app's `tasks` module declares: kinds of job, and hourly chores."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from django_stubs_ext import StrOrPromise

from dashboard.files.problems import InputError
from dashboard.jobs.models import SHORT, Job, Schedule
from dashboard.phrases import join, say
from dashboard.progress import Progress
from dashboard.registry import Registry

Result = TypeVar("Result")


class JobKind(Generic[Result]):
    """`run` may happen more than once for a job; `save` takes effect exactly once."""

    name: ClassVar[str]
    label: ClassVar[StrOrPromise]
    queue: ClassVar[str] = SHORT

    def run(self, job: Job, progress: Progress) -> Result:
        """Does the work, and writes no row. An InputError becomes the job's stated cause."""
        raise NotImplementedError

    def save(self, job: Job, result: Result) -> None:
        """Writes the rows, in the short transaction that ends the job.

        It may set `job.url` and `job.result`. If it enqueues parts, the job waits for them.
        """

    def gather(self, job: Job) -> None:
        """Runs in the transaction that ends the last part. By default, one failure fails all."""
        if part := job.parts.exclude(state=Job.State.SUCCEEDED).last():
            cause = part.problems[0] if part.errors else say("it was cancelled")
            raise InputError(join(": ", [part, cause]))

    def clean_up(self, job: Job) -> None:
        """Runs in the transaction that deletes a job, to delete the files that it kept."""

    def start_scheduled(self, schedule: Schedule) -> Job:
        """Enqueues one job, in the transaction that sets the schedule's next run time."""
        raise NotImplementedError


job_kinds: Registry[JobKind[Any]] = Registry("tasks")
chores: Registry[Callable[[], None]] = Registry("tasks")


def find_kind(name: str) -> JobKind[Any]:
    for kind in job_kinds:
        if kind.name == name:
            return kind
    raise InputError(
        say("this worker does not know the job kind {kind}; is it an older release?", kind=name)
    )
