"""What a trace has beyond its operators' names: each call's arguments, and the kernels."""

from collections import Counter, defaultdict
from typing import NamedTuple

import msgspec
import numpy as np

from dashboard.phrases import say
from traces_app.engine.dataflow import Dataflow
from traces_app.engine.inputs import Input
from traces_app.engine.kernels import KernelGroup
from traces_app.engine.origins import CallSite
from traces_app.engine.spans import Integers

FORWARD, BACKWARD, OPTIMIZER = range(3)

NO_SHAPES = say(
    "The trace has no dtypes or shapes. Profile again with record_shapes=True, or use opatlas"
    " record."
)


class Call(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An operator with its arguments and the calls that it made. Equal calls are stored once."""

    name: str  # such as aten::linear or, as a child, aclnnAddmm
    inputs: tuple[Input, ...] | None = None  # in schema order; None if they were not recorded
    children: tuple[int, ...] = ()  # indexes into Details.calls, all lower than its own
    # Only a recording has the rest.
    overload: str = ""
    outputs: tuple[Input, ...] = ()
    grad_enabled: bool | None = None
    writes: tuple[int, ...] = ()  # the positions of the inputs that it changes in place

    @property
    def tensors(self) -> list[Input]:
        """Its tensor inputs, with those of lists, and without Python numbers."""
        inputs = (each for given in self.inputs or () for each in given.items or (given,))
        return [each for each in inputs if each.kind == "tensor" and not each.is_number]

    def argument(self, name: str) -> Input | None:
        return next((each for each in self.inputs or () if each.name == name), None)


class OptimizerStep(msgspec.Struct, frozen=True):
    name: str  # such as AdamW.step
    first: int  # it made the rows of its thread from this one on
    end: int


class CallLog(msgspec.Struct, frozen=True):
    """One rank's outermost calls, a row for each, in the order in which they ran."""

    calls: np.ndarray  # indexes into Details.calls
    threads: np.ndarray  # indexes into thread_names
    starts: np.ndarray
    host: np.ndarray
    device: np.ndarray | None
    sites: np.ndarray  # indexes into Details.sites
    phases: np.ndarray  # FORWARD, BACKWARD or OPTIMIZER
    thread_names: tuple[str, ...]  # as in Track.thread
    optimizers: tuple[OptimizerStep, ...]
    dataflow: Dataflow | None = None

    def rows_at(self, thread: str, times: Integers) -> Integers:
        """The rows of the calls that a thread was in at the starts of its track's operators."""
        rows = np.flatnonzero(self.threads == self.thread_names.index(thread))
        return rows[np.searchsorted(self.starts[rows], times, side="right") - 1]


class Usage(NamedTuple):
    """All the times that one outermost call ran, in the backward pass or outside it."""

    call: int
    count: int  # type: ignore[assignment]  # it hides tuple.count
    host: int
    device: int | None
    is_backward: bool
    sites: tuple[tuple[CallSite | None, int], ...]  # with their counts, the commonest first


class Details(msgspec.Struct, frozen=True):
    calls: tuple[Call, ...]
    sites: tuple[CallSite | None, ...]
    logs: tuple[CallLog, ...]  # one for each of Trace.ranks
    kernels: tuple[KernelGroup, ...]  # of all ranks, the longest first

    @property
    def has_shapes(self) -> bool:
        return any(call.inputs for call in self.calls)

    @property
    def has_dataflow(self) -> bool:
        return bool(self.logs) and all(log.dataflow for log in self.logs)

    def distinct(self) -> list[Usage]:
        """Each outermost call once, however often it ran."""
        sites: dict[int, Counter[int]] = defaultdict(Counter)
        times = np.zeros((2, 2 * len(self.calls)), np.int64)
        for log in self.logs:
            keys = 2 * log.calls.astype(np.int64) + (log.phases == BACKWARD)
            np.add.at(times[0], keys, log.host)
            if log.device is not None:
                np.add.at(times[1], keys, log.device)
            pairs, counts = np.unique_counts(keys * len(self.sites) + log.sites)
            for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
                key, site = divmod(pair, len(self.sites))
                sites[key][site] += count
        host, device = times.tolist()
        has_device_time = any(log.device is not None for log in self.logs)
        return [
            Usage(
                key // 2,
                counts.total(),
                host[key],
                device[key] if has_device_time else None,
                bool(key % 2),
                tuple((self.sites[site], count) for site, count in counts.most_common()),
            )
            for key, counts in sorted(sites.items())
        ]
