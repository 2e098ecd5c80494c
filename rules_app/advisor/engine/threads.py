"""A thread's operators with what the trace knows of each: arguments, phase and dataflow."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from rules_app.advisor.engine.graph.building import (
    Flow,
    Graph,
    probable_graph,
    recorded_graph,
    tensors_read,
)
from rules_app.advisor.engine.graph.lowering import plain_name
from traces_app.engine.dataflow import Dataflow
from traces_app.engine.details import BACKWARD, FORWARD, Call, CallLog
from traces_app.engine.digest import Trace, Track
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers, positions


class Thread(Struct, frozen=True, dict=True):
    """Its arrays go with the track's."""

    track: Track
    distinct_calls: Sequence[Call]
    calls: Integers  # indexes into distinct_calls
    phases: Integers
    log: CallLog | None = None
    rows: Integers | None = None  # of the log

    @cached_property
    def flow(self) -> Dataflow | None:
        return self.log.dataflow if self.log else None

    @cached_property
    def assumes_gradients(self) -> bool:
        """Whether any block may need a backward, though its own tensors do not show it.

        A profiler does not say which tensors need a gradient. In a recording, a checkpointed
        block runs without gradients, and then again with them during the backward pass.
        """
        if self.log is None:
            return False
        backward = np.unique_counts(self.log.calls[self.log.phases == BACKWARD]).values.tolist()
        return any(not self.flow or self.distinct_calls[call].grad_enabled for call in backward)

    @cached_property
    def forward(self) -> Integers:
        return np.flatnonzero(self.phases == FORWARD)

    @cached_property
    def uses(self) -> Integers:
        """How often each value is read outside the backward pass."""
        assert self.flow
        assert self.log
        flow, log = self.flow, self.log
        each = [tensors_read(plain_name(c.name), len(c.tensors)) for c in self.distinct_calls]
        counts = np.minimum(np.array(each)[log.calls], np.diff(flow.input_starts))
        has_one = np.flatnonzero((np.diff(flow.output_starts) == 1) & (counts > 0))
        is_idle = (
            flow.inputs[flow.input_starts[has_one]] == flow.outputs[flow.output_starts[has_one]]
        )
        counts[has_one[is_idle]] = 0
        counts[log.phases == BACKWARD] = 0
        read = flow.inputs[positions(flow.input_starts[:-1], flow.input_starts[:-1] + counts)]
        return np.bincount(read, minlength=len(flow.producers))

    def values(self, at: Integers, of_outputs: bool) -> tuple[Integers, Integers]:
        """The inputs or outputs of these operators, joined, and how many each has."""
        assert self.flow
        assert self.rows is not None
        flow, rows = self.flow, self.rows[at]
        starts, values = (
            (flow.output_starts, flow.outputs) if of_outputs else (flow.input_starts, flow.inputs)
        )
        first, end = starts[rows].astype(np.int64), starts[rows + 1].astype(np.int64)
        return values[positions(first, end)], end - first

    def graph(self, at: Integers) -> Graph:
        calls = [self.distinct_calls[call] for call in self.calls[at].tolist()]
        if not self.flow:
            return probable_graph(calls)
        outputs, counts = self.values(at, of_outputs=True)
        columns = (
            self.values(at, of_outputs=False),
            (outputs, counts),
            (self.uses[outputs], counts),
        )
        return recorded_graph(calls, list(map(Flow, *(_split(*column) for column in columns))))


def threads_of(trace: Trace) -> dict[int, Thread]:
    """By position in Trace.tracks."""
    details = trace.details
    logs = details.logs if details else [None] * len(trace.ranks)
    detailed = details.calls if details else ()
    calls = [*detailed, *(Call(f"aten::{name}") for name in trace.names)]
    tracks = [(log, t) for rank, log in zip(trace.ranks, logs, strict=False) for t in rank.tracks]
    threads = {}
    for at, (log, track) in enumerate(tracks):
        if track.section != OPERATOR_SECTION:
            continue
        if log is None or track.thread not in log.thread_names:
            by_name = len(detailed) + track.names.astype(np.int64)
            threads[at] = Thread(track, calls, by_name, np.full(len(by_name), FORWARD, np.int8))
        else:
            rows = log.rows_at(track.thread, track.starts)
            threads[at] = Thread(track, calls, log.calls[rows], log.phases[rows], log, rows)
    return threads


def _split(values: Integers, counts: Integers) -> list[list[int]]:
    items, ends = values.tolist(), np.cumsum(counts).tolist()
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]
