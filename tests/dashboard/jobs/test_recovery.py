import os
from datetime import timedelta

import pytest
from django.utils import timezone

from dashboard.jobs import lifecycle, recovery
from dashboard.jobs.models import Job, Process
from tests.support.probe.tasks import ProbeJob

pytestmark = pytest.mark.django_db


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(lifecycle, "send", lambda job: ids.append(job.pk) or True)
    monkeypatch.setattr(recovery, "count_messages", lambda queue: 0)
    return ids


def age(job, **fields):
    Job.objects.filter(pk=job.pk).update(seen_at=timezone.now() - timedelta(hours=1), **fields)


def check_in(slots=1):
    recovery.check_in("worker", Process.Kind.WORKER, ["short"], slots)


def test_only_a_job_with_a_stale_heartbeat_is_requeued():
    dead, alive = (lifecycle.claim(lifecycle.enqueue(ProbeJob, "").pk, "gone") for _ in range(2))
    age(dead)
    check_in()
    assert dict(Job.objects.values_list("pk", "state")) == {dead.pk: "queued", alive.pk: "running"}


def test_a_job_that_waits_beside_an_idle_worker_is_sent_again_once(sent):
    job = lifecycle.enqueue(ProbeJob, "")
    age(job)
    check_in()
    check_in()
    assert sent == [job.pk]


def test_a_job_that_waits_its_turn_is_not_sent_again(sent):
    lifecycle.claim(lifecycle.enqueue(ProbeJob, "").pk, "worker")
    age(lifecycle.enqueue(ProbeJob, ""))
    check_in()
    assert sent == []


def running(worker="worker"):
    return lifecycle.claim(lifecycle.enqueue(ProbeJob, "").pk, worker)


def test_a_heartbeat_that_comes_just_in_time_keeps_the_job(monkeypatch):
    age(running())
    lock = lifecycle.lock
    monkeypatch.setattr(
        lifecycle, "lock", lambda job: Job.objects.update(seen_at=timezone.now()) and lock(job)
    )
    check_in()
    assert Job.objects.get().state == "running"


def test_silence_while_nobody_could_reach_the_database_is_forgiven():
    check_in()
    age(job := running())
    Process.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    check_in()
    assert Job.objects.get().state == "running"
    age(job)
    check_in()
    assert Job.objects.get().state == "queued"


def test_a_backlog_that_the_broker_still_holds_is_not_sent_again(sent, monkeypatch):
    monkeypatch.setattr(recovery, "count_messages", lambda queue: 1)
    age(lifecycle.enqueue(ProbeJob, "in line"))
    check_in()
    assert sent == []


def test_a_worker_that_is_stopped_hands_its_job_back_at_no_cost():
    ours = running(recovery.process_name("short", os.getpid()))
    running(recovery.process_name("short", os.getpid() + 1))
    recovery.check_out(os.getpid())
    assert list(Job.objects.filter(state="queued").values_list("pk", "losses")) == [(ours.pk, 0)]
