import time
from functools import partial

import pytest
from django.db import OperationalError

from dashboard.files.problems import InputError, Problem
from dashboard.jobs import lifecycle
from dashboard.jobs.models import Job
from dashboard.jobs.runner import Heartbeat, Superseded
from tests.support.jobs import run_job
from tests.support.probe.tasks import ProbeJob

pytestmark = pytest.mark.django_db


def start(**params):
    return lifecycle.enqueue(ProbeJob, "probe", params)


def now(job):
    return Job.objects.get(pk=job.pk)


def receipts():
    return Job.objects.filter(kind="receipt").count()


def test_a_job_delivered_twice_gives_one_result():
    job = start(number=3)
    run_job(job.pk, "one")
    run_job(job.pk, "two")
    assert (now(job).state, now(job).result, receipts()) == ("succeeded", {"square": 9}, 1)


def test_a_worker_that_was_taken_for_dead_cannot_write():
    job = start(number=3)
    slow = lifecycle.claim(job.pk, "slow")
    lifecycle.requeue(slow, "no heartbeat")
    current = lifecycle.claim(job.pk, "other")
    lifecycle.finish(slow, partial(ProbeJob().save, slow, -1))
    lifecycle.fail(slow, [Problem("late")])
    assert (now(job).state, receipts()) == ("running", 0)
    lifecycle.finish(current, partial(ProbeJob().save, current, 9))
    assert now(job).result == {"square": 9}


def test_a_failure_keeps_its_file_line_and_cause(run_jobs):
    job = start(refuse="no good")
    run_jobs()
    assert (now(job).state, now(job).problems) == ("failed", [Problem("no good", "probe.txt", 3)])


def test_a_crash_is_named(run_jobs):
    job = start(number="three")
    run_jobs()
    assert now(job).problems[0].message.startswith("TypeError: unsupported operand")


def test_a_save_that_fails_leaves_no_row(run_jobs):
    job = start(parts=5)
    run_jobs()
    assert (now(job).state, receipts()) == ("failed", 0)


@pytest.mark.django_db(transaction=True)
def test_a_database_outage_costs_an_attempt_and_three_end_the_job(run_jobs, monkeypatch):
    def lose_database(*args):
        raise OperationalError("disk is full")

    monkeypatch.setattr(ProbeJob, "save", lose_database)
    job = start()
    run_jobs()
    assert (now(job).state, now(job).attempt) == ("failed", lifecycle.MAX_LOSSES)
    assert "disk is full" in now(job).problems[0].message


def test_a_job_in_parts_ends_with_its_last_part(run_jobs):
    job = start(parts=[{"number": 2}, {"number": 3}])
    run_job(job.pk, "test")
    run_job(job.parts.last().pk, "test")
    assert (now(job).state, now(job).fraction) == ("waiting", 0.5)
    run_jobs()
    assert (now(job).state, now(job).result) == ("succeeded", {"square": 13})


def test_a_whole_job_goes_before_parts_and_split_jobs_take_turns():
    big, small = start(parts=[{}] * 3), start(parts=[{}] * 2)
    for job in (big, small):
        run_job(job.pk, "test")
    late = start()
    lifecycle.enqueue(ProbeJob, "of another queue", queue="long")
    order = []
    while job := lifecycle.claim_next("short", "test"):
        order.append(job.parent or job)
        time.sleep(0.002)  # SQLite's clock counts milliseconds
    assert order == [late, big, small, big, small, big]


def test_a_retry_runs_only_the_parts_that_failed(run_jobs):
    job = start(parts=[{"number": 2}, {"refuse": "not yet"}])
    run_jobs()
    assert list(map(str, now(job).problems)) == ["part: probe.txt:3: not yet"]
    job.parts.filter(state="failed").update(params={"number": 3})
    lifecycle.retry(job)
    run_jobs()
    assert (now(job).state, now(job).result, receipts()) == ("succeeded", {"square": 13}, 3)


def test_a_job_that_succeeded_is_not_retried_or_cancelled(run_jobs):
    job = start()
    run_jobs()
    lifecycle.cancel(job)
    assert now(job).succeeded
    with pytest.raises(InputError, match="failed or was cancelled"):
        lifecycle.retry(job)


def test_cancelling_a_job_cancels_its_parts():
    job = start(parts=[{}, {}])
    run_job(job.pk, "test")
    lifecycle.cancel(job)
    assert {each.state for each in [now(job), *job.parts.all()]} == {"cancelled"}


def test_progress_raises_once_the_job_is_superseded():
    heartbeat = Heartbeat(start())
    heartbeat(1, 4, "note")
    assert heartbeat.latest == (0.25, "note")
    heartbeat.superseded = True
    with pytest.raises(Superseded):
        heartbeat(2, 4)
