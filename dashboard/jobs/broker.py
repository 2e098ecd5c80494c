"""kombu's SQLAlchemy transport, adapted to be the default broker on SQLite.

kombu has no public hooks for these changes, so pyproject.toml pins its minor version, and
tests/dashboard/jobs/test_broker.py checks each private name that is used here.
"""

import os
import threading
from contextlib import suppress
from typing import Any

from kombu.transport import sqlalchemy
from sqlalchemy import Engine, NullPool, create_engine

POLL_SECONDS = 0.05

# A child that is forked while its parent has SQLite open inherits locks that it does not hold.
no_fork = threading.RLock()
os.register_at_fork(
    before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release
)


class Channel(sqlalchemy.Channel):
    do_restore = False  # a lost message is sent again from its job's row

    def __init__(self, connection: Any, **kwargs: Any) -> None:
        # Not shared, so that a reconnection makes the tables again if the file was lost.
        self._engines: dict[str, Any] = {}
        super().__init__(connection, **kwargs)

    def close(self) -> None:
        super().close()
        if self._session:  # kombu leaves it, and its open file, to the garbage collector
            self._session.close()

    def _engine_from_config(self) -> Engine:
        url = self.connection.client.hostname
        return create_engine(url, poolclass=NullPool, connect_args={"timeout": 30})

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        with no_fork:
            message = super()._get(queue)
            self._query_all(queue).filter_by(visible=False).delete()  # kombu keeps them for ever
            self.session.commit()
        return message

    def _put(self, *args: Any, **kwargs: Any) -> None:
        with no_fork:
            super()._put(*args, **kwargs)


class Transport(sqlalchemy.Transport):
    Channel = Channel
    # With an asynchronous transport, Celery gives each pool child its own pipe. Otherwise they
    # share one under a lock, which an idle child that is killed never releases.
    implements = sqlalchemy.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(POLL_SECONDS, self._drain, connection)

    def _drain(self, connection: Any) -> None:
        with suppress(TimeoutError):
            while True:
                self.drain_events(connection, timeout=0)
