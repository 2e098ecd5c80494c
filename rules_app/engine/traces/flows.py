"""Flow events: each ties a moment on a host thread to the kernel that it launched."""

from collections.abc import Callable

import numpy as np

from rules_app.engine.spans import Integers, look_up
from rules_app.engine.traces.events import Event
from rules_app.engine.traces.recording import Columns, PerThread, Recording, Table, ThreadKey
from rules_app.engine.traces.timestamps import INVALID, nanoseconds

UNKNOWN = -1


class Flows:
    def __init__(self) -> None:
        self._launches = PerThread(lambda: Table(starts="q", ids="q"))
        self._arrivals = PerThread(lambda: Table(starts="q", ids="q"))
        self.kernels = PerThread(lambda: Table(starts="q", durations="q"))

    def add_launches(self, thread: ThreadKey, events: list[Event]) -> None:
        _extend(self._launches[thread], events)

    def add_arrivals(self, stream: ThreadKey, events: list[Event]) -> None:
        _extend(self._arrivals[stream], events)

    def link(self, recording: Recording, other_kernels: Callable[[], Table]) -> None:
        """Gives each host thread its launches. `other_kernels` serves if the trace has none."""
        if not self._launches:
            return
        arrivals = {stream: table.take() for stream, table in self._arrivals.items()}
        kernels = {stream: self.kernels[stream].take() for stream in arrivals}
        if not any(len(columns["starts"]) for columns in kernels.values()):
            kernels = dict.fromkeys(arrivals, other_kernels().take())

        linked = Table(starts="q", durations="q")  # by flow id, in place of a start
        for stream, arrived in arrivals.items():
            durations = _durations_at(kernels[stream], arrived["starts"])
            is_known = durations != UNKNOWN
            linked.extend(starts=arrived["ids"][is_known], durations=durations[is_known])
        by_id = linked.take()
        for thread, table in self._launches.items():
            launched = table.take()
            durations = _durations_at(by_id, launched["ids"])
            is_known = durations != UNKNOWN
            recording.threads[thread].launches.extend(
                starts=launched["starts"][is_known], durations=durations[is_known]
            )


def _extend(table: Table, events: list[Event]) -> None:
    starts = nanoseconds([event.ts for event in events])
    ids = np.array([hash(event.id) for event in events], np.int64)  # a number or a text
    table.extend(starts=starts[starts != INVALID], ids=ids[starts != INVALID])


def _durations_at(columns: Columns, starts: Integers) -> Integers:
    return look_up(columns["starts"], columns["durations"], starts, default=UNKNOWN)
