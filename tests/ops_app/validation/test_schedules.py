from datetime import timedelta

import pytest
from django.utils import timezone

from dashboard.jobs.models import Job, Process
from dashboard.jobs.schedules import start_due, start_now
from ops_app.validation.models import Channel, Command, Run, SuiteSchedule
from ops_app.validation.suites import delete_case
from tests.support.jobs import run_job

NIGHTLY = {"candidate": "npu", "cron": "0 2 * * *", "time_zone": "UTC"}


@pytest.fixture
def worker(db):
    Process.objects.create(
        name="w", kind="worker", queues=["short", "long"], seen_at=timezone.now()
    )


@pytest.fixture
def schedule(engineer, suite, device, worker):
    Channel.objects.create(target="team@example.test")
    engineer.post(f"{suite.get_absolute_url()}schedule/", NIGHTLY)
    return SuiteSchedule.objects.get()


def make_due():
    SuiteSchedule.objects.update(next_run_at=timezone.now() - timedelta(hours=1))


def test_saving_twice_makes_one_schedule(engineer, suite, schedule):
    assert engineer.post(f"{suite.get_absolute_url()}schedule/", NIGHTLY).status_code == 302
    api = f"/api/v1/validation/suites/{suite.pk}/schedules"
    assert engineer.post(api, NIGHTLY, "application/json").json()["id"] == schedule.pk
    engineer.post(api, NIGHTLY | {"chip": "910b"}, "application/json")
    assert SuiteSchedule.objects.count() == 2


def test_an_old_page_does_not_undo_a_pause(engineer, schedule):
    url = schedule.get_absolute_url()
    edit = NIGHTLY | {
        "cron": "0 3 * * *",
        "version": engineer.get(url).context["form"]["version"].value(),
    }
    engineer.post(f"{url}pause/")
    assert "Someone has changed this" in engineer.post(url, edit).text
    engineer.post(f"{url}pause/", {"resume": ""})
    assert [engineer.post(url, edit).status_code for _click in range(2)] == [302, 302]
    assert SuiteSchedule.objects.get().cron == "0 3 * * *"


def test_scheduled_runs_do_not_pile_up(schedule, run_jobs, viewer, mailoutbox):
    first = start_now(schedule)
    assert start_now(schedule) == first
    run_jobs()
    assert start_now(schedule) != first
    assert "Nothing is failing" in viewer.get("/").text
    assert not mailoutbox


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (lambda run, suite: run("candidates", "remove", "npu"), "no command npu is registered"),
        (lambda run, suite: Command.objects.update(queue="lab"), "no worker takes the queue lab"),
        (lambda run, suite: list(map(delete_case, suite.cases.all())), "the suite has no cases"),
    ],
)
def test_a_schedule_that_cannot_run_is_failing_and_sends_one_notice(
    schedule, opatlas, run_jobs, viewer, mailoutbox, block, cause
):
    block(opatlas, schedule.suite)
    for _night in range(2):
        make_due()
        start_due()
        for job in Job.objects.filter(state="queued", queue="short"):
            run_job(job.pk, "w")
    [mail] = mailoutbox
    assert f"the schedule cannot run: {cause}" in mail.subject
    for page in ("/", "/validation/schedules/", schedule.suite.get_absolute_url()):
        assert cause in viewer.get(page).text
    assert "Nothing is failing" not in viewer.get("/").text
    assert cause in viewer.get(f"/api/v1/validation/schedules/{schedule.pk}").json()["obstacle"]
    assert not Run.objects.all().concluded().exists()


def test_a_stopped_scheduler_shows_unless_the_schedule_is_paused(schedule, viewer):
    make_due()
    assert "the scheduler is not running" in viewer.get("/").text
    SuiteSchedule.objects.update(paused=True)
    assert "Nothing is failing" in viewer.get("/").text
