"""Ascend's trace_view.json and PyTorch's own traces: the Chrome trace format."""

import re
from collections.abc import Callable, Iterable
from itertools import compress
from pathlib import Path

import numpy as np

from dashboard.files.text import format_size
from dashboard.phrases import Phrase
from rules_app.engine.spans import Mask
from rules_app.engine.traces.blocks import Blocks
from rules_app.engine.traces.events import Event, EventStream
from rules_app.engine.traces.flows import Flows
from rules_app.engine.traces.recording import Recording
from rules_app.engine.traces.routing import IGNORED, LAUNCH_FLOWS, Router, unpack
from rules_app.engine.traces.timestamps import INVALID, from_microseconds, nanoseconds

RANK_IN_HEAD = re.compile(rb'"distributedInfo"\s*:\s*\{[^{}]*?"rank"\s*:\s*(\d{1,9})')


def read_json_trace(
    path: Path, name: str, recording: Recording, on_read: Callable[[int], None]
) -> Flows:
    """Fills `recording`. The flows are left to link, as kernels may be in another file."""
    flows = Flows()
    router = Router(recording, flows)
    with path.open("rb") as file:
        blocks = Blocks(file, name, on_read)
        stream = EventStream(blocks)
        untimed = sum(_collect(events, router) for events in stream)
    if rank := RANK_IN_HEAD.search(stream.head):
        recording.rank_id = rank[1].decode()
    if not stream.is_complete or blocks.is_damaged:
        recording.shared.notices.append(
            Phrase(
                "{file} is cut off after {size}. It is analysed up to the cut.",
                {"file": name, "size": format_size(blocks.size)},
            )
        )
    if skipped := stream.skipped + untimed:
        recording.shared.notices.append(
            Phrase(
                "Damaged events left out of {file}: {count}. The rest is analysed.",
                {"file": name, "count": skipped},
            )
        )
    return flows


def _collect(events: list[Event], router: Router) -> int:
    """Files each event that matters. Returns how many of those had no valid time.

    Every event of the trace passes here, so each pass is a bare comprehension or NumPy.
    """
    events = [event for event in events if event.ph == "X" or event.cat in LAUNCH_FLOWS]
    signatures = [(e.ph, e.name, e.cat, e.pid, e.tid, e.args) for e in events]
    routes = np.fromiter(map(router.__getitem__, signatures), np.int64, len(events))
    if IGNORED in routes:
        events, routes = list(_where(routes != IGNORED, events)), routes[routes != IGNORED]
    targets, firsts, seconds = unpack(routes)
    starts = nanoseconds([event.ts for event in events])
    durations = from_microseconds(np.fromiter([event.dur for event in events], np.float64))
    is_timed = (starts != INVALID) & (durations >= 0)
    for target in set(targets.tolist()):
        rows = (targets == target) & is_timed
        table = router.tables[target]
        if table.names[-1] == "ids":  # an id is a number or a text
            ids = np.fromiter([hash(event.id) for event in _where(rows, events)], np.int64)
            table.extend(starts[rows], ids)
        else:
            columns = (starts, durations, firsts, seconds)[: len(table.names)]
            table.extend(*(column[rows] for column in columns))
    return len(events) - int(is_timed.sum())


def _where(mask: Mask, events: list[Event]) -> Iterable[Event]:
    return compress(events, mask.tobytes())
