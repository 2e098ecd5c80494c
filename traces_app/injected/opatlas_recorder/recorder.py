"""Writes a line for each call that the program makes, and defines each distinct call once."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import perf_counter_ns
from typing import Any, NamedTuple

import torch
from torch import _C

from . import warn
from .arguments import Describer, Key, as_input
from .dispatch import Interceptor, Operator, intercept_this_thread
from .journal import Journal
from .sites import Site, current_site
from .steps import Steps
from .values import Sighting, Values

FORWARD, BACKWARD, OPTIMIZER = range(3)
MAX_CALLS = 5_000_000
MAX_DISTINCT_CALLS = 200_000
MAX_INNER_CALLS = 1_000  # past this, only those that differ are kept
MAX_NODES = 1_000_000  # of autograd, whose forward lines are remembered
FAILED: Any = object()  # the result of a call that raised


class Head(NamedTuple):
    """All that decides which calls an operator makes inside."""

    operator: Operator
    arguments: tuple[Key, ...]
    named: tuple[tuple[str, Key], ...]
    grad_enabled: bool
    autocast: bool


class ThreadState(threading.local):
    inner_calls: list[int] | None = None  # of the composite that is being looked into
    next_node = 0  # autograd's sequence number after the last call


class Recorder:
    def __init__(self, folder: str, skip: int, steps: int) -> None:
        self._journal = Journal(folder)
        self._describer = Describer()
        self._values = Values()
        self._steps = Steps(self._add_optimizer_step, self._end_step)
        self._thread = ThreadState()
        self._lock = threading.RLock()
        self._wanted_steps = range(skip, skip + steps if steps else sys.maxsize)
        self._step = 0
        self._step_start: int | None = None
        self._is_finished = False
        self._call_count = 0
        self._has_chip = False
        self._signatures: dict[tuple[object, ...], int] = {}
        self._insides: dict[Head, tuple[int, ...]] = {}
        self._sites: dict[tuple[Site, bool], int] = {}
        self._node_sites: dict[int, Site] = {}

    def start(self) -> None:
        self._interceptor = Interceptor(self._on_call)
        self._steps.watch()
        intercept_this_thread(True)
        threading.setprofile(_join_new_thread)
        os.register_at_fork(after_in_child=self._finish)  # such as a DataLoader's worker
        atexit.register(self._finish)

    @property
    def _is_on(self) -> bool:
        return not self._is_finished and self._step in self._wanted_steps

    def _finish(self) -> None:
        self._is_finished = True
        intercept_this_thread(False)

    def _give_up(self, cause: str) -> None:
        if not self._is_finished:
            self._finish()
            warn(f"stopped recording: {cause}. The program goes on.")
            with suppress(OSError):
                self._journal.add("stopped", cause)

    @contextmanager
    def _bookkeeping(self) -> Iterator[None]:
        """A fault of the recorder, or a full disk, must not end the program."""
        try:
            with self._lock, _C.DisableTorchFunction():
                yield
        except Exception as error:
            self._give_up(repr(error))

    def _on_call(self, operator: Operator, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        head = None
        inputs: list[Sighting] = []
        if self._is_on and not _C._is_tracing():  # torch.jit.trace would trace the recorder too
            with self._bookkeeping():
                head = self._head(operator, args, kwargs, inputs)
        if head is None:
            if self._is_finished:
                intercept_this_thread(False)
            return self._interceptor.run(operator, keys, args, kwargs, look_inside=False)

        thread = self._thread
        outer_calls = thread.inner_calls
        # Inside vmap and the like, the inner calls are the transform's own.
        is_open = operator.is_composite and not _C._are_functorch_transforms_active()
        inside = self._insides.get(head) if is_open else ()
        inner_calls: list[int] = []
        thread.inner_calls = inner_calls
        result = FAILED
        start = perf_counter_ns()
        try:
            result = self._interceptor.run(operator, keys, args, kwargs, inside is None)
            return result
        finally:  # a call that raises is recorded too, with no outputs
            end = perf_counter_ns()
            thread.inner_calls = outer_calls
            with self._bookkeeping():
                if inside is None:
                    rest = dict.fromkeys(inner_calls[MAX_INNER_CALLS:])
                    inside = (*inner_calls[:MAX_INNER_CALLS], *rest)
                    if result is not FAILED:
                        self._insides[head] = inside
                written = [] if result is FAILED else _written(operator, args, kwargs)
                outputs: list[Sighting] = []
                signature = self._signature(head, inside, result, written, outputs)
                if outer_calls is not None:
                    outer_calls.append(signature)
                elif self._is_on:
                    self._add_call(signature, start, end, inputs, outputs, written)

    def _head(self, operator: Operator, args: Any, kwargs: Any, inputs: list[Sighting]) -> Head:
        key = self._describer.key
        return Head(
            operator,
            tuple([key(argument, inputs) for argument in args]),
            tuple([(name, key(argument, inputs)) for name, argument in kwargs.items()]),
            _C.is_grad_enabled(),
            _C._is_any_autocast_enabled(),
        )

    def _signature(
        self,
        head: Head,
        inside: tuple[int, ...],
        result: Any,
        written: list[Any],
        outputs: list[Sighting],
    ) -> int:
        """Numbers a distinct call. Its outputs are what it returned, and what else it wrote."""
        self._describer.note_content(result)
        tensors = _tensors_in(result)
        if written:
            returned = set(map(id, tensors))
            tensors += [tensor for tensor in written if id(tensor) not in returned]
        keys = tuple([self._describer.key(tensor, outputs) for tensor in tensors])
        number = self._signatures.get((head, inside, keys))
        if number is None:
            operator = head.operator
            number = self._signatures[head, inside, keys] = self._journal.define(
                "signature",
                operator.name,
                operator.overload,
                self._describer.inputs(operator, head.arguments, dict(head.named)),
                [as_input(key) for key in keys],
                inside,
                head.grad_enabled,
                operator.writes,
            )
            self._after_new_signature(outputs)
        return number

    def _after_new_signature(self, outputs: list[Sighting]) -> None:
        """Checks that need not be made on every call."""
        if len(self._signatures) >= MAX_DISTINCT_CALLS:
            self._give_up(f"it reached {MAX_DISTINCT_CALLS:,} different calls")
        if not self._has_chip and any(each.memory.device == "npu" for each in outputs):
            self._has_chip = True
            with suppress(Exception):
                self._journal.add("chip", torch.npu.get_device_name())
        if not self._is_finished and torch.utils.data.get_worker_info():
            self._finish()
            self._journal.discard()

    def _add_call(
        self,
        signature: int,
        start: int,
        end: int,
        inputs: list[Sighting],
        outputs: list[Sighting],
        written: list[Any],
    ) -> None:
        values = self._values
        values.new = []
        read = [values.read(tensor) for tensor in inputs]
        changed = {tensor._cdata for tensor in written}
        made = [
            values.written(each)
            if each.identity in changed
            else values.returned(each, inputs, read)
            for each in outputs
        ]
        phase, site = self._phase_and_site()
        self._journal.write(
            f'["call",{signature},{site},{threading.get_native_id()},{phase},{start},{end - start},'
            f"{read},{made},{values.new}]"
        )
        if self._step_start is None:
            self._step_start = start
        self._call_count += 1
        if self._call_count >= MAX_CALLS:
            self._give_up(f"it reached {MAX_CALLS:,} calls")
        self._interceptor.cover_new_operators()

    def _phase_and_site(self) -> tuple[int, int]:
        """A call of the backward pass gets the line of the call that it differentiates."""
        node = _C._current_autograd_node()
        if node is not None and not _C.is_grad_enabled():
            site = self._node_sites.get(node._sequence_nr()) or current_site()
            return BACKWARD, self._site_number(site, is_backward=True)
        site, thread = current_site(), self._thread
        next_node = _C._autograd._get_sequence_nr()
        if next_node != thread.next_node:
            if len(self._node_sites) > MAX_NODES:
                self._node_sites.clear()
            first = max(thread.next_node, next_node - MAX_INNER_CALLS)
            self._node_sites.update(dict.fromkeys(range(first, next_node), site))
            thread.next_node = next_node
        # An optimizer may run the forward pass, as a closure; it turns gradients on for that.
        is_update = self._steps.optimizer_starts and not _C.is_grad_enabled()
        phase = OPTIMIZER if is_update else FORWARD
        return phase if node is None else BACKWARD, self._site_number(site, is_backward=False)

    def _site_number(self, site: Site, is_backward: bool) -> int:
        number = self._sites.get((site, is_backward))
        if number is None:
            number = self._sites[site, is_backward] = self._journal.define(
                "site", site, is_backward
            )
        return number

    def _add_optimizer_step(self, name: str, start: int) -> None:
        if self._is_on:
            duration, thread = perf_counter_ns() - start, threading.get_native_id()
            with self._bookkeeping():
                site = self._site_number(current_site(), is_backward=False)
                self._journal.add("optimizer", name, site, thread, start, duration)

    def _end_step(self) -> None:
        if self._is_finished:
            return
        with self._bookkeeping():
            if (start := self._step_start) is not None:
                self._journal.add("step", self._step, start, perf_counter_ns() - start)
            self._step, self._step_start = self._step + 1, None
            if self._step >= self._wanted_steps.stop:
                self._finish()


def _join_new_thread(*_: object) -> None:
    """Python calls this first in each thread that the program starts."""
    sys.setprofile(None)
    intercept_this_thread(True)


def _written(operator: Operator, args: Any, kwargs: Any) -> list[Any]:
    if not operator.writes:
        return []
    given = (
        args[at] if at < len(args) else kwargs.get(operator.parameters[at].name)
        for at in operator.writes
    )
    return _tensors_in(list(given))


def _tensors_in(value: Any) -> list[Any]:
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, (list, tuple)):
        return [tensor for each in value for tensor in _tensors_in(each)]
    return []
