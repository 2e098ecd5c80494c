"""What an event of a JSON trace is, and so which table it goes to."""

from functools import lru_cache

from rules_app.engine.rules import SECTIONS
from rules_app.engine.spans import Integers
from rules_app.engine.traces.callsites import is_own, parse_caller, parse_function, site_of_stack
from rules_app.engine.traces.events import Args
from rules_app.engine.traces.flows import Flows
from rules_app.engine.traces.recording import Recording
from rules_app.engine.traces.tables import MAX_DISTINCT, Numbering, Table

LAUNCH_FLOWS = {"async_npu", "ac2g"}  # Ascend's, and PyTorch's own
KERNEL_CATEGORIES = {None, "kernel", "gpu_memcpy", "gpu_memset"}  # Ascend's have none
# Ascend's calls into CANN and its overlap summary have no category either.
NOT_KERNELS = ("AscendCL@", "Runtime@", "Node@", "Computing", "Free")
DEVICE_ECHO = "gpu_user_annotation"  # a host annotation, drawn again on a device's stream
REMEMBERED = 1 << 14

IGNORED = -1
BITS = MAX_DISTINCT.bit_length()

Signature = tuple[str, str, str | None, int | str | None, int | str | None, Args | None]


def unpack(routes: Integers) -> tuple[Integers, Integers, Integers]:
    mask = (1 << BITS) - 1
    return routes >> 2 * BITS, routes >> BITS & mask, routes & mask


class Router(dict[Signature, int]):
    """Maps all of an event but its times to a route: one integer that holds the number of its
    table and two values for it. A trace repeats itself, so most events cost one look-up.
    """

    def __init__(self, recording: Recording, flows: Flows) -> None:
        self.recording = recording
        self.flows = flows
        self.tables: list[Table] = []
        self._table_numbers: Numbering[Table] = Numbering()
        self._frames = lru_cache(REMEMBERED)(self._frames_of_call)

    def __missing__(self, event: Signature) -> int:
        if len(self) >= REMEMBERED:
            self.clear()
        route = IGNORED
        if found := self._find(event):
            table, first, second = found
            number = self._table_numbers[table]
            if number == len(self.tables):
                self.tables.append(table)
            route = (number << BITS | first) << BITS | second
        self[event] = route
        return route

    def _find(self, event: Signature) -> tuple[Table, int, int] | None:
        phase, name, category, pid, tid, args = event
        shared, thread = self.recording.shared, (pid, tid)
        if phase != "X":
            return (self.flows.launches if phase == "s" else self.flows.arrivals)[thread], 0, 0
        if category == "python_function":
            # A built-in's name holds an address, and says nothing of where it was called.
            frame, own = self._frames("" if name.startswith("<b") else name, args and args.caller)
            return (self.recording.threads[thread].calls, frame, own) if frame else None
        if category == DEVICE_ECHO:
            return None
        for section, prefix in SECTIONS.items():
            if name.startswith(prefix):
                site = site_of_stack(args.stack.split(";")) if args and args.stack else None
                table = self.recording.threads[thread].operators[section]
                return table, shared.names[name.removeprefix(prefix)], shared.sites[site]
        if (step := shared.step_of(name)) is not None:
            return self.recording.steps, step, 0
        if category in KERNEL_CATEGORIES and not name.startswith(NOT_KERNELS):
            return self.flows.kernels[thread], 0, 0
        return None

    def _frames_of_call(self, function: str, caller: str | None) -> tuple[int, int]:
        """The frames that a call stands for: outside PyTorch, and outside libraries too."""
        both = (parse_function(function, exact=False), parse_caller(caller or ""))
        frames = [frame for frame in both if frame]
        numbers = self.recording.shared.frames
        return numbers[next(iter(frames), None)], numbers[next(filter(is_own, frames), None)]
