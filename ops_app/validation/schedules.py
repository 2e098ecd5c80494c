"""Making a schedule, and finding out why one cannot run."""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from dashboard.accounts.models import User
from dashboard.jobs.models import LONG, SHORT, Process
from dashboard.phrases import Phrase, say
from ops_app.validation.installed import not_registered
from ops_app.validation.models import SIMULATION, Command, Suite, SuiteSchedule
from ops_app.validation.models.runs import RUN_JOB

SETTINGS = ("candidate", "cron", "time_zone", "chip", "paused")


def new_schedule(suite: Suite, user: User) -> SuiteSchedule:
    """Nightly, in the time zone that was chosen last."""
    zone = SuiteSchedule.objects.values_list("time_zone", flat=True).last() or "UTC"
    return SuiteSchedule(
        suite=suite, kind=RUN_JOB, cron="0 2 * * *", time_zone=zone, created_by=user
    )


@transaction.atomic
def save_schedule(schedule: SuiteSchedule) -> SuiteSchedule:
    """Adding one that the suite has already, as a double click does, returns that one."""
    suite = Suite.objects.select_for_update().get(pk=schedule.suite_id)
    same = suite.schedules.filter(**{name: getattr(schedule, name) for name in SETTINGS})
    if not schedule.pk and (existing := same.first()):
        return existing
    schedule.save()
    return schedule


def find_obstacles(schedules: Iterable[SuiteSchedule]) -> dict[SuiteSchedule, Phrase]:
    """The schedules that are not paused but cannot run, each with the cause."""
    queues = {SIMULATION: LONG, **dict(Command.objects.values_list("name", "queue"))}
    served = Process.objects.served_queues()
    overdue = timezone.now() - settings.OPATLAS_LEASE

    def obstacle(schedule: SuiteSchedule) -> Phrase | None:
        if schedule.candidate not in queues:
            return not_registered(schedule.candidate)
        if not schedule.suite.case_count:
            return say("the suite has no cases")
        for queue in (queues[schedule.candidate], SHORT):
            if queue not in served:
                return say("no worker takes the queue {queue}", queue=queue)
        if schedule.next_run_at and schedule.next_run_at < overdue:
            return say("the scheduler is not running")
        return None

    return {each: cause for each in schedules if not each.paused and (cause := obstacle(each))}
