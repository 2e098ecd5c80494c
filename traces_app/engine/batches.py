"""Turns decoded events into arrays, which NumPy can then route all at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from traces_app.engine.backward import GRADIENT_FLOW
from traces_app.engine.events import Args, Event
from traces_app.engine.spans import Integers
from traces_app.engine.timestamps import from_microseconds, nanoseconds

FLOWS = {"async_npu", "ac2g", GRADIENT_FLOW}  # the first two launch kernels: Ascend's, PyTorch's
BLOCKS_IN_A_BATCH = 8  # blocks share most signatures, and a batch routes each only once

# An event without its times: ph, name, cat, pid, tid and args.
Signature = tuple[str, str, str | None, int | str | None, int | str | None, Args | None]


class Batch(NamedTuple):
    """Complete events and flows. A trace repeats itself, so the signatures are few."""

    signatures: list[Signature]
    kinds: Integers  # for each event, an index into `signatures`
    starts: Integers
    durations: Integers
    flow_ids: Integers  # for each event that is a flow


def to_batches(runs: Iterator[Sequence[Event]]) -> Iterator[Batch]:
    for first in runs:
        yield to_batch(chain([first], islice(runs, BLOCKS_IN_A_BATCH - 1)))


def to_batch(runs: Iterable[Sequence[Event]]) -> Batch:
    numbers: dict[Signature, int] = defaultdict(count().__next__)
    parts = [_columns(events, numbers) for events in runs]
    kinds, starts, durations, flow_ids = map(np.concatenate, zip(*parts, strict=True))
    # A built-in's name holds a memory address, which would give each call its own signature.
    merged: dict[Signature, int] = defaultdict(count().__next__)
    renumbered = [
        merged[(s[0], "", *s[2:]) if s[1].startswith("<built-in") else s] for s in numbers
    ]
    return Batch(list(merged), np.array(renumbered, np.int32)[kinds], starts, durations, flow_ids)


def _columns(events: Sequence[Event], numbers: dict[Signature, int]) -> tuple[Integers, ...]:
    """Every event of the trace passes here, so each pass is a bare comprehension."""
    events = [event for event in events if event.ph == "X" or event.cat in FLOWS]
    return (
        np.fromiter([numbers[e.ph, e.name, e.cat, e.pid, e.tid, e.args] for e in events], np.int32),
        nanoseconds([event.ts for event in events]),
        from_microseconds(np.fromiter([event.dur for event in events], np.float64)),
        # An id is a number or a text. Forked processes hash texts alike.
        np.fromiter([hash(event.id) for event in events if event.ph != "X"], np.int64),
    )
