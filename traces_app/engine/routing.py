"""Sends each event of a JSON trace to the table for its kind."""

from functools import lru_cache
from itertools import chain

import numpy as np

from traces_app.engine.backward import GRADIENT_FLOW, NODE_PREFIX
from traces_app.engine.batches import Batch, Signature
from traces_app.engine.callsites import is_own, parse_caller, parse_function, site_of_stack
from traces_app.engine.flows import Flows
from traces_app.engine.recording import Recording
from traces_app.engine.sections import SECTIONS
from traces_app.engine.tables import Numbering, Table
from traces_app.engine.timestamps import INVALID

KERNEL_CATEGORIES = {None, "kernel", "gpu_memcpy", "gpu_memset"}  # Ascend's have none
# Ascend's calls into CANN and its overlap summary have no category either.
NOT_KERNELS = ("AscendCL@", "Runtime@", "Node@", "Computing", "Free")
DEVICE_ECHO = "gpu_user_annotation"  # a host annotation, drawn again on a device's stream
CACHED_ROUTES = 1 << 14

IGNORED = -1
Route = tuple[int, int, int]  # a table's number or IGNORED, and two values for that table


class Router:
    def __init__(self, recording: Recording, flows: Flows) -> None:
        self.recording = recording
        self.flows = flows
        self.untimed = 0  # events that matter, but were left out as they have no valid time
        self._tables: Numbering[Table] = Numbering()
        self._route = lru_cache(CACHED_ROUTES)(self._find_route)

    def add(self, batch: Batch) -> None:
        routes = np.fromiter(chain.from_iterable(map(self._route, batch.signatures)), np.int32)
        targets, firsts, seconds = (routes[at::3][batch.kinds] for at in range(3))
        is_flow = np.array([signature[0] != "X" for signature in batch.signatures], np.bool_)
        extents = batch.durations.copy()
        extents[is_flow[batch.kinds]] = batch.flow_ids  # a flow's table has them as second column
        is_untimed = (batch.starts == INVALID) | (batch.durations < 0)
        self.untimed += int(np.count_nonzero(is_untimed & (targets != IGNORED)))
        targets[is_untimed] = IGNORED

        tables = list(self._tables)
        for target in set(routes[::3].tolist()) - {IGNORED}:
            rows = np.flatnonzero(targets == target)
            columns = (batch.starts, extents, firsts, seconds)[: len(tables[target].names)]
            tables[target].extend(*(column[rows] for column in columns))

    def _find_route(self, event: Signature) -> Route:
        found = self._find(event)
        return (self._tables[found[0]], *found[1:]) if found else (IGNORED, 0, 0)

    def _find(self, event: Signature) -> tuple[Table, int, int] | None:
        phase, name, category, pid, tid, args = event
        shared, thread = self.recording.shared, (str(pid), str(tid))  # 7 and "7" are one thread
        backward = self.recording.backward
        if phase != "X" and category == GRADIENT_FLOW:
            return (backward.departures if phase == "s" else backward.arrivals)[thread], 0, 0
        if phase != "X":
            return (self.flows.launches if phase == "s" else self.flows.arrivals)[thread], 0, 0
        if category == "python_function":
            frame, own = self._frames_of_call(name, args.caller if args else None)
            return (self.recording.threads[thread].calls, frame, own) if frame else None
        if category == DEVICE_ECHO:
            return None
        for section, prefix in SECTIONS.items():
            if name.startswith(prefix):
                site = site_of_stack(args.stack.split(";")) if args and args.stack else None
                table = self.recording.threads[thread].operators[section]
                return table, shared.names[name.removeprefix(prefix)], shared.sites[site]
        if name.startswith(NODE_PREFIX):
            return backward.nodes[thread], 0, 0
        if (step := shared.step_of(name)) is not None:
            return self.recording.steps, step, 0
        if category in KERNEL_CATEGORIES and not name.startswith(NOT_KERNELS):
            return self.flows.kernels[thread], 0, 0
        return None

    def _frames_of_call(self, function: str, caller: str | None) -> tuple[int, int]:
        """The numbers of a call's frame outside PyTorch, and of its frame in the user's code."""
        both = (parse_function(function, exact=False), parse_caller(caller or ""))
        frames = [frame for frame in both if frame]
        numbers = self.recording.shared.frames
        return numbers[next(iter(frames), None)], numbers[next(filter(is_own, frames), None)]
