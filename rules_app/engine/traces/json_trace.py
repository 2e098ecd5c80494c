"""Ascend's trace_view.json and PyTorch's own traces: the Chrome trace format."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from dashboard.files.text import format_size
from dashboard.phrases import Phrase
from rules_app.engine.rules import SECTIONS
from rules_app.engine.spans import Integers
from rules_app.engine.traces.blocks import Blocks
from rules_app.engine.traces.callsites import is_own, parse_caller, parse_function, site_of_stack
from rules_app.engine.traces.digest import NO_SITE
from rules_app.engine.traces.events import Event, EventStream
from rules_app.engine.traces.flows import Flows
from rules_app.engine.traces.recording import (
    OPERATOR_PREFIXES,
    STEP_PREFIX,
    Recording,
    Table,
    ThreadKey,
)
from rules_app.engine.traces.timestamps import INVALID, nanoseconds

LAUNCH_FLOWS = {"async_npu", "ac2g"}  # Ascend's, and PyTorch's own
KERNEL_CATEGORIES = {None, "kernel", "gpu_memcpy", "gpu_memset"}  # Ascend's have none
# Ascend's calls into CANN and its overlap summary have no category either.
NOT_KERNELS = ("AscendCL@", "Runtime@", "Node@", "Computing", "Free")
DEVICE_ECHO = "gpu_user_annotation"  # a host annotation, drawn again on a device's stream
RANK_IN_HEAD = re.compile(rb'"distributedInfo"\s*:\s*\{[^{}]*?"rank"\s*:\s*(\d{1,9})')

Groups = dict[ThreadKey, list[Event]]


def read_json_trace(
    path: Path, name: str, recording: Recording, on_read: Callable[[int], None]
) -> Flows:
    """Fills `recording`. The flows are left to link, as kernels may be in another file."""
    collector = _Collector(recording)
    with path.open("rb") as file:
        blocks = Blocks(file, name, on_read)
        stream = EventStream(blocks)
        for events in stream:
            collector.add(events)
    if rank := RANK_IN_HEAD.search(stream.head):
        recording.rank_id = rank[1].decode()
    if not stream.is_complete or blocks.is_damaged:
        recording.shared.notices.append(
            Phrase(
                "{file} is cut off after {size}. It is analysed up to the cut.",
                {"file": name, "size": format_size(blocks.size)},
            )
        )
    if skipped := stream.skipped + collector.untimed:
        recording.shared.notices.append(
            Phrase(
                "Damaged events left out of {file}: {count}. The rest is analysed.",
                {"file": name, "count": skipped},
            )
        )
    return collector.flows


class _Collector:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.flows = Flows()
        self.untimed = 0
        self._site_number = lru_cache(maxsize=1 << 12)(self._site_of_stack)
        self._frame_numbers = lru_cache(maxsize=1 << 14)(self._frames_of_call)

    def add(self, events: list[Event]) -> None:
        """This loop sees every event of the trace, so it only sorts; the rest works on columns."""
        operators: Groups = defaultdict(list)
        calls: Groups = defaultdict(list)
        kernels: Groups = defaultdict(list)
        launches: Groups = defaultdict(list)
        arrivals: Groups = defaultdict(list)
        for event in events:
            if event.ph == "X":
                if event.name.startswith(OPERATOR_PREFIXES):
                    operators[event.pid, event.tid].append(event)
                elif event.cat == "python_function":
                    calls[event.pid, event.tid].append(event)
                elif event.name.startswith(STEP_PREFIX):
                    self._add_step(event)
                elif event.cat in KERNEL_CATEGORIES and not event.name.startswith(NOT_KERNELS):
                    kernels[event.pid, event.tid].append(event)
            elif event.cat in LAUNCH_FLOWS:
                (launches if event.ph == "s" else arrivals)[event.pid, event.tid].append(event)
        for groups, add in (
            (operators, self._add_operators),
            (calls, self._add_calls),
            (kernels, self._add_kernels),
            (launches, self.flows.add_launches),
            (arrivals, self.flows.add_arrivals),
        ):
            for key, group in groups.items():
                add(key, group)

    def _add_step(self, event: Event) -> None:
        start, duration = nanoseconds([event.ts, event.dur]).tolist()
        if event.cat != DEVICE_ECHO and start != INVALID and duration >= 0:
            self.recording.add_step(event.name, start, duration)

    def _add_operators(self, key: ThreadKey, events: list[Event]) -> None:
        for section, prefix in SECTIONS.items():
            own = [e for e in events if e.name.startswith(prefix) and e.cat != DEVICE_ECHO]
            if not own:
                continue
            names = self.recording.shared.names.numbers([e.name[len(prefix) :] for e in own])
            sites = [
                self._site_number(e.args.stack) if e.args and e.args.stack else NO_SITE for e in own
            ]
            table = self.recording.threads[key].operators[section]
            self.untimed += _extend(table, own, names=names, sites=np.array(sites, np.int32))
            if len(own) == len(events):
                return

    def _add_calls(self, key: ThreadKey, events: list[Event]) -> None:
        # Most calls are PyTorch's own; of those that it makes itself, none needs keeping.
        numbers = [self._frame_numbers(e.name, e.args and e.args.caller) for e in events]
        thread = self.recording.threads[key]
        for column, table in enumerate((thread.frames, thread.own_frames)):
            kept = [event for event, pair in zip(events, numbers, strict=True) if pair[column]]
            frames = np.array([pair[column] for pair in numbers if pair[column]], np.int32)
            _extend(table, kept, frames=frames)

    def _add_kernels(self, key: ThreadKey, events: list[Event]) -> None:
        _extend(self.flows.kernels[key], events)

    def _site_of_stack(self, stack: str) -> int:
        return self.recording.shared.sites[site_of_stack(stack.split(";"))]

    def _frames_of_call(self, function: str, caller: str | None) -> tuple[int, int]:
        """The frames that a call stands for: outside PyTorch, and outside libraries too."""
        both = (parse_function(function, exact=False), parse_caller(caller or ""))
        frames = [frame for frame in both if frame]
        numbers = self.recording.shared.frames
        return numbers[next(iter(frames), None)], numbers[next(filter(is_own, frames), None)]


def _extend(table: Table, events: list[Event], **columns: Integers) -> int:
    """Adds the events with their times. Returns how many had no valid time and were left out."""
    columns["starts"] = nanoseconds([event.ts for event in events])
    columns["durations"] = nanoseconds([event.dur for event in events])
    is_timed = (columns["starts"] != INVALID) & (columns["durations"] >= 0)
    table.extend(**{name: values[is_timed] for name, values in columns.items()})
    return len(events) - int(is_timed.sum())
