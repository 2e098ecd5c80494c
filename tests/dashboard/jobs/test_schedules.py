from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from dashboard.jobs.models import Job, Schedule
from dashboard.jobs.schedules import start_due
from tests.support.probe.tasks import ProbeJob

pytestmark = pytest.mark.django_db


def overdue(kind=ProbeJob.name):
    Schedule.objects.create(kind=kind, cron="0 2 * * *")
    Schedule.objects.update(next_run_at=timezone.now() - timedelta(days=3))


def test_missed_periods_start_one_job():
    overdue()
    start_due()
    start_due()
    assert Job.objects.count() == 1
    assert Schedule.objects.get().next_run_at > timezone.now()


def test_a_schedule_that_cannot_start_shows_why():
    overdue("unheard-of")
    start_due()
    assert "does not know the job kind" in Job.objects.get(state="failed").problems[0].message
    assert not Job.objects.get(state="failed").can_retry


def test_a_schedule_keeps_its_own_time_zone():
    schedule = Schedule.objects.create(cron="0 2 * * *", time_zone="Asia/Shanghai")
    schedule.refresh_from_db()
    assert schedule.next_run_at.hour == 18


def test_a_paused_schedule_is_never_due():
    assert Schedule.objects.create(cron="* * * * *", paused=True).next_run_at is None


@pytest.mark.parametrize(
    "fields", [{"cron": "nightly"}, {"cron": "0 0 30 2 *"}, {"time_zone": "X"}]
)
def test_a_bad_schedule_is_refused_at_its_field(fields):
    with pytest.raises(ValidationError) as refused:
        Schedule(**{"kind": "probe", "cron": "0 2 * * *", "params": {"a": 1}} | fields).full_clean()
    assert refused.value.error_dict.keys() == fields.keys()
