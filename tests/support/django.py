"""Signed-in clients, and a stand-in for the worker, for tests inside one process."""

from contextlib import nullcontext
from uuid import uuid4

import pytest
from django.test import Client

from dashboard.accounts.models import Role, User
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from dashboard.jobs.models import Job
from dashboard.jobs.runner import Heartbeat
from tests.support.jobs import run_job


@pytest.fixture(autouse=True)
def _own_files(settings):
    settings.MEDIA_ROOT = settings.OPATLAS_HOME / "files" / uuid4().hex  # made on first use


def signed_in(role):
    """A client, with its account as `client.user`."""
    client = Client()
    client.user = User.objects.create_user(role.name.lower(), role=role)
    client.force_login(client.user, "dashboard.accounts.backends.RoleBackend")
    return client


@pytest.fixture
def viewer(db):
    return signed_in(Role.VIEWER)


@pytest.fixture
def engineer(db):
    return signed_in(Role.ENGINEER)


@pytest.fixture
def admin(db):
    return signed_in(Role.ADMIN)


@pytest.fixture
def run_jobs(db, django_capture_on_commit_callbacks, monkeypatch):
    """Runs every queued job, and those that they enqueue, through the real runner."""
    # The heartbeat's thread has a connection of its own, which cannot see the test's rows.
    monkeypatch.setattr(Heartbeat, "beating", lambda self: nullcontext())

    def run():
        while job := Job.objects.filter(state=Job.State.QUEUED).last():
            with django_capture_on_commit_callbacks(execute=True):
                run_job(job.pk, "test")

    return run


@pytest.fixture
def imported(db):
    """Imports paths that must have no problem, and gives the report."""

    def run(*paths, release="", **options):
        report = import_paths(paths, Batch(release, **options))
        assert report["problems"] == []
        return report

    return run
