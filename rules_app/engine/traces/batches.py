"""A block of events as columns, and a large file's blocks decoded on several cores."""

import multiprocessing
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count, cycle, takewhile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rules_app.engine.spans import Integers
from rules_app.engine.traces import blocks
from rules_app.engine.traces.events import BETWEEN_EVENTS, NEARBY, Args, Event, decode_whole
from rules_app.engine.traces.timestamps import from_microseconds, nanoseconds

LAUNCH_FLOWS = {"async_npu", "ac2g"}  # Ascend's, and PyTorch's own
BOUNDARY = re.compile(BETWEEN_EVENTS.encode())

# All that matters of an event but its times: ph, name, cat, pid, tid and args.
Signature = tuple[str, str, str | None, int | str | None, int | str | None, Args | None]


class Batch(NamedTuple):
    """Complete events and launch flows. A trace repeats itself, so the signatures are few."""

    signatures: list[Signature]
    kinds: Integers  # for each event, an index into `signatures`
    starts: Integers
    durations: Integers
    flow_ids: Integers  # for each event that is a flow


def to_batch(events: list[Event]) -> Batch:
    """Every event of the trace passes here, so each pass is a bare comprehension."""
    events = [event for event in events if event.ph == "X" or event.cat in LAUNCH_FLOWS]
    numbers: dict[Signature, int] = defaultdict(count().__next__)
    kinds = [numbers[e.ph, e.name, e.cat, e.pid, e.tid, e.args] for e in events]
    # A built-in's name holds an address, which says nothing and would keep its calls apart.
    fewer: dict[Signature, int] = defaultdict(count().__next__)
    renumbered = [fewer[(s[0], "", *s[2:]) if s[1].startswith("<built-in") else s] for s in numbers]
    return Batch(
        list(fewer),
        np.array(renumbered, np.int32)[np.fromiter(kinds, np.int32)],
        nanoseconds([event.ts for event in events]),
        from_microseconds(np.fromiter([event.dur for event in events], np.float64)),
        # An id is a number or a text. Forked processes hash texts alike.
        np.fromiter([hash(event.id) for event in events if event.ph != "X"], np.int64),
    )


def batches_in_parallel(path: Path, first: int, processes: int) -> Iterator[tuple[Batch, int]]:
    """From the event at offset `first` of a plain file: each batch, and the offset after it.

    It stops before the first block that is not a clean run of events, such as the last one.
    What is left is for `EventStream`, which can mend it.
    """
    # Not a pool: a full pipe holds a decoder back, so results never pile up in memory.
    context = multiprocessing.get_context("fork")
    offsets = range(first, path.stat().st_size, blocks.BLOCK_BYTES)
    with ExitStack() as cleanup:
        pipes = []
        for turn in range(processes):
            ours, theirs = context.Pipe()
            pipes.append(cleanup.enter_context(ours))
            work = (ours, theirs, path, first, offsets[turn::processes])
            decoder = context.Process(target=_send_blocks, args=work)
            with theirs:
                decoder.start()
            cleanup.callback(decoder.join)
            cleanup.callback(decoder.kill)
        with suppress(EOFError):
            for pipe in cycle(pipes):
                yield pipe.recv()


def _send_blocks(
    unused: Connection, pipe: Connection, path: Path, first: int, offsets: range
) -> None:
    unused.close()  # or this process would not notice its parent's death
    with suppress(ConnectionError, KeyboardInterrupt):
        for decoded in takewhile(bool, map(partial(_decode_block, path, first), offsets)):
            pipe.send(decoded)


def _decode_block(path: Path, first: int, offset: int) -> tuple[Batch, int] | None:
    """Two neighbours look for their common boundary in the same bytes, so they agree on it."""
    size = blocks.BLOCK_BYTES
    with path.open("rb") as file:
        file.seek(offset)
        data = file.read(size + NEARBY)
    opening, closing = BOUNDARY.search(data, 0, NEARBY), BOUNDARY.search(data, size)
    if not (opening and closing):
        return None
    events = decode_whole(data[0 if offset == first else opening.end() : closing.start() + 1])
    return None if events is None else (to_batch(events), offset + closing.end())
