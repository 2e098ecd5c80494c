"""Starts the schedules that are due.

One transaction writes the job and the schedule's next run time. So each period fires once, even
with several schedulers, or with one that is killed.
"""

from django.db import transaction
from django.utils import timezone

from dashboard.jobs.kinds import find_kind
from dashboard.jobs.lifecycle import DATABASE_OUTAGES, causes
from dashboard.jobs.models import Job, Schedule


def start_now(schedule: Schedule) -> Job:
    with transaction.atomic():
        return find_kind(schedule.kind).start_scheduled(schedule)


def start_due() -> None:
    """Periods that passed while nothing was running start one job, not one each."""
    due = Schedule.objects.filter(next_run_at__lte=timezone.now())
    for pk in due.values_list("pk", flat=True):
        with transaction.atomic():
            if schedule := due.select_for_update().filter(pk=pk).first():
                schedule.save()
                _start_or_record_failure(schedule)


def _start_or_record_failure(schedule: Schedule) -> None:
    try:
        start_now(schedule)
    except DATABASE_OUTAGES:
        raise
    except Exception as error:
        Job.objects.create(
            kind=schedule.kind,
            title=str(schedule),
            state=Job.State.FAILED,
            errors=[problem.as_stored() for problem in causes(error)],
            ended_at=timezone.now(),
        )
