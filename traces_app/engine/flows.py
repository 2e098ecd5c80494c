"""Flow events: each ties a moment on a host thread to the kernel that it launched."""

from collections.abc import Callable

import numpy as np

from dashboard.phrases import say
from traces_app.engine.collector import Collector
from traces_app.engine.kernels import Kernel
from traces_app.engine.spans import Integers, look_up
from traces_app.engine.tables import Columns, PerThread, Table

UNKNOWN = -1


class Flows:
    def __init__(self) -> None:
        self.launches = PerThread(lambda: Table(starts="q", ids="q"))
        self.arrivals = PerThread(lambda: Table(starts="q", ids="q"))
        self.kernels = PerThread(lambda: Table(starts="q", durations="q"))

    def link(self, collector: Collector, other_kernels: Callable[[], list[Kernel]]) -> None:
        """Gives each host thread its launches. `other_kernels` is for a trace with none."""
        if not self.launches:
            return
        arrivals = {stream: table.take() for stream, table in self.arrivals.items()}
        kernels = {stream: self.kernels[stream].take() for stream in arrivals}
        if not any(len(columns["starts"]) for columns in kernels.values()):
            kernels = dict.fromkeys(arrivals, _as_columns(other_kernels()))

        linked = Table(starts="q", durations="q")  # "starts" has the flow ids, to sort by
        for stream in list(arrivals):
            arrived = arrivals.pop(stream)
            durations = _durations_at(kernels.pop(stream), arrived["starts"])
            linked.extend(arrived["ids"][durations != UNKNOWN], durations[durations != UNKNOWN])
        by_id = linked.take()
        total = unlinked = 0
        for thread, table in self.launches.items():
            launched = table.take()
            durations = _durations_at(by_id, launched["ids"])
            is_known = durations != UNKNOWN
            launches = collector.threads[thread].launches
            launches.extend(launched["starts"][is_known], durations[is_known])
            total, unlinked = total + len(is_known), unlinked + int((~is_known).sum())
        if unlinked:
            collector.shared.notices.append(
                say(
                    "Device time lacks {unlinked} of {total} launches: no kernel starts where they"
                    " point, in the trace or in kernel_details.csv. A spreadsheet that saves that"
                    " file rounds its start times.",
                    unlinked=unlinked,
                    total=total,
                )
            )


def _as_columns(kernels: list[Kernel]) -> Columns:
    times = [(k.start, k.duration) for k in kernels if None not in (k.start, k.duration)]
    table = Table(starts="q", durations="q")
    table.extend(*np.array(times, np.int64).reshape(-1, 2).T)
    return table.take()


def _durations_at(columns: Columns, starts: Integers) -> Integers:
    return look_up(columns["starts"], columns["durations"], starts, default=UNKNOWN)
