import sqlite3
import tomllib
from contextlib import closing
from inspect import signature
from unittest.mock import Mock

import kombu
import psutil
import pytest
from django.core.cache import cache
from kombu import Connection
from kombu.transport import sqlalchemy

from dashboard.celery import app
from dashboard.jobs.broker import Channel, Transport
from dashboard.jobs.lifecycle import send
from dashboard.jobs.models import Job
from tests.conftest import ROOT
from tests.support.team import ON_TEAM_SET_UP


@pytest.mark.database
def test_the_default_broker_is_this_transport():
    with app.connection_for_write() as connection:
        assert isinstance(connection.transport, Transport) != ON_TEAM_SET_UP


def test_the_pinned_kombu_has_the_private_names_that_the_transport_uses():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    major, minor = kombu.VERSION[:2]
    assert f"kombu>={major}.{minor},<{major}.{minor + 1}" in project["dependencies"]
    for method in ("_engine_from_config", "_get", "_put"):
        ours, theirs = (signature(vars(each)[method]) for each in (Channel, sqlalchemy.Channel))
        assert ours.bind(*theirs.parameters)
    assert {"_engines", "_query_all", "_session"} <= vars(sqlalchemy.Channel).keys()


def test_a_delivered_message_is_not_kept(tmp_path):
    path = tmp_path / "broker.sqlite3"
    with Connection(f"sqlite:///{path}", transport=Transport) as connection:
        queue = connection.SimpleQueue("short", no_ack=True)
        queue.put([7])
        assert queue.get_nowait().payload == [7]
        with pytest.raises(queue.Empty):
            queue.get_nowait()
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT * FROM kombu_message").fetchall() == []


def test_a_closed_connection_keeps_no_file_open(tmp_path):
    path = tmp_path / "broker.sqlite3"
    for _ in range(3):
        with Connection(f"sqlite:///{path}", transport=Transport) as connection:
            connection.default_channel.queue_declare("short")
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def test_a_broker_that_has_just_failed_is_not_waited_for_again(monkeypatch, request):
    request.addfinalizer(cache.clear)
    monkeypatch.setattr("dashboard.jobs.lifecycle.BROKER_REST_SECONDS", 3600)
    monkeypatch.setattr(app, "send_task", Mock(side_effect=TimeoutError))
    assert [send(Job(pk=pk)) for pk in (1, 2)] == [False, False]
    assert app.send_task.call_count == 1
