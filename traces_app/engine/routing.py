"""Sends each event of a JSON trace to the table for its kind."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from traces_app.engine.backward import GRADIENT_FLOW, NODE_PREFIX
from traces_app.engine.batches import Batch, Signature
from traces_app.engine.callsites import is_own, parse_caller, parse_function, site_of_stack
from traces_app.engine.collector import Collector
from traces_app.engine.details import Call
from traces_app.engine.events import ArgsWithInputs, Shapes
from traces_app.engine.flows import Flows
from traces_app.engine.inputs import Input, ascend_inputs, recorded_inputs
from traces_app.engine.nesting import API_PREFIX, CALL_NAME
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
Found = tuple[Table, int, int] | None


class Router:
    def __init__(self, collector: Collector, flows: Flows) -> None:
        self.collector = collector
        self.flows = flows
        self.untimed = 0  # events that matter, but were left out as they have no valid time
        self._tables: Numbering[Table] = Numbering()
        self._route = lru_cache(CACHED_ROUTES)(partial(self._find_route, self._find))
        self._route_call = lru_cache(CACHED_ROUTES)(partial(self._find_route, self._find_call))
        self._site = lru_cache(CACHED_ROUTES)(self._find_site)
        self._head = lru_cache(CACHED_ROUTES)(self._find_head)

    def add(self, batch: Batch) -> None:
        self.untimed += self._distribute(batch, self._route)
        if self.collector.shared.with_details:
            self._distribute(batch, self._route_call)

    def _distribute(self, batch: Batch, route: Callable[[Signature], Route]) -> int:
        """Returns how many events it left out for their time."""
        routes = np.fromiter(chain.from_iterable(map(route, batch.signatures)), np.int32)
        targets, firsts, seconds = (routes[at::3][batch.kinds] for at in range(3))
        is_flow = np.array([signature[0] != "X" for signature in batch.signatures], np.bool_)
        extents = batch.durations.copy()
        extents[is_flow[batch.kinds]] = batch.flow_ids  # a flow's table has them as second column
        is_untimed = (batch.starts == INVALID) | (batch.durations < 0)
        untimed = int(np.count_nonzero(is_untimed & (targets != IGNORED)))
        targets[is_untimed] = IGNORED

        tables = list(self._tables)
        for target in set(routes[::3].tolist()) - {IGNORED}:
            rows = np.flatnonzero(targets == target)
            columns = (batch.starts, extents, firsts, seconds)[: len(tables[target].names)]
            tables[target].extend(*(column[rows] for column in columns))
        return untimed

    def _find_route(self, find: Callable[[Signature], Found], event: Signature) -> Route:
        found = find(event)
        return (self._tables[found[0]], *found[1:]) if found else (IGNORED, 0, 0)

    def _find(self, event: Signature) -> Found:
        phase, name, category, pid, tid, args = event
        shared, thread = self.collector.shared, (str(pid), str(tid))  # 7 and "7" are one thread
        backward = self.collector.backward
        if phase != "X" and category == GRADIENT_FLOW:
            return (backward.departures if phase == "s" else backward.arrivals)[thread], 0, 0
        if phase != "X":
            return (self.flows.launches if phase == "s" else self.flows.arrivals)[thread], 0, 0
        if category == "python_function":
            frame, own = self._frames_of_call(name, args.caller if args else None)
            return (self.collector.threads[thread].calls, frame, own) if frame else None
        if category == DEVICE_ECHO:
            return None
        for section, prefix in SECTIONS.items():
            if name.startswith(prefix):
                table = self.collector.threads[thread].operators[section]
                return (
                    table,
                    shared.names[name.removeprefix(prefix)],
                    self._site(args and args.stack),
                )
        if name.startswith(NODE_PREFIX):
            return backward.nodes[thread], 0, 0
        if (step := shared.step_of(name)) is not None:
            return self.collector.steps, step, 0
        if category in KERNEL_CATEGORIES and not name.startswith(NOT_KERNELS):
            return self.flows.kernels[thread], 0, 0
        return None

    def _find_call(self, event: Signature) -> Found:
        phase, name, category, pid, tid, args = event
        if phase != "X" or category == DEVICE_ECHO or not CALL_NAME.fullmatch(name):
            return None
        if name.startswith(API_PREFIX) and category != "cpu_op":  # a kernel named after its API
            return None
        given = args if isinstance(args, ArgsWithInputs) else ArgsWithInputs()
        head = self._head(name, given.types, given.dims, given.values, given.strides)
        return self.collector.threads[str(pid), str(tid)].nested, head, self._site(given.stack)

    def _find_site(self, stack: str | None) -> int:
        return self.collector.shared.sites[site_of_stack(stack.split(";")) if stack else None]

    def _find_head(
        self,
        name: str,
        types: str | tuple[str, ...] | None,
        dims: str | Shapes,
        values: tuple[str, ...],
        strides: Shapes,
    ) -> int:
        if isinstance(types, str):
            inputs: tuple[Input, ...] | None = ascend_inputs(
                types, dims if isinstance(dims, str) else ""
            )
        else:
            inputs = None if types is None else recorded_inputs(types, dims, values, strides)
        return self.collector.shared.trees.head(Call(name, inputs))

    def _frames_of_call(self, function: str, caller: str | None) -> tuple[int, int]:
        """The numbers of a call's frame outside PyTorch, and of its frame in the user's code."""
        both = (parse_function(function, exact=False), parse_caller(caller or ""))
        frames = [frame for frame in both if frame]
        numbers = self.collector.shared.frames
        return numbers[next(iter(frames), None)], numbers[next(filter(is_own, frames), None)]
