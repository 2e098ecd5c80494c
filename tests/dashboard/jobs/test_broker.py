import sqlite3
from contextlib import closing

import pytest
from kombu import Connection

from dashboard.celery import app
from dashboard.jobs.broker import Transport
from tests.support.team import ON_TEAM_SET_UP


def test_the_default_broker_is_this_transport():
    with app.connection_for_write() as connection:
        assert isinstance(connection.transport, Transport) != ON_TEAM_SET_UP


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
