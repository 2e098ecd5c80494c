"""Follows a program's steps, and its modules' buffers, through PyTorch's global hooks."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import wraps
from time import perf_counter_ns
from typing import Any

from torch import Tensor
from torch.nn.modules import module as modules
from torch.optim import optimizer as optimizers

from .values import memory_of


class Steps(threading.local):
    """A step ends with an optimizer's step or, if there is no optimizer, an outermost module."""

    has_optimizer = False  # set on the class, for all threads

    def __init__(
        self, on_optimizer: Callable[[str, int], None], on_end: Callable[[], None]
    ) -> None:
        self._on_optimizer = on_optimizer  # gets the name and start of each that has stepped
        self._on_end = on_end
        self._module_depth = 0
        self.optimizer_starts: list[int] = []  # one optimizer may wrap another

    def watch(self) -> None:
        modules.register_module_forward_pre_hook(self._enter_module)
        modules.register_module_forward_hook(self._leave_module, always_call=True)
        optimizers.register_optimizer_step_pre_hook(self._enter_optimizer)
        optimizers.register_optimizer_step_post_hook(self._leave_optimizer)
        create = optimizers.Optimizer.__init__

        @wraps(create)
        def create_and_tell(*args: Any, **kwargs: Any) -> None:
            Steps.has_optimizer = True
            create(*args, **kwargs)

        optimizers.Optimizer.__init__ = create_and_tell

    def _enter_module(self, module: Any, _: object) -> None:
        self._module_depth += 1
        for buffer in module._buffers.values():
            if type(buffer) is Tensor:
                memory_of(buffer).role = "buffer"

    def _leave_module(self, *_: object) -> None:
        self._module_depth -= 1
        if not self._module_depth and not self.has_optimizer:
            self._on_end()

    def _enter_optimizer(self, *_: object) -> None:
        self.optimizer_starts.append(perf_counter_ns())

    def _leave_optimizer(self, optimizer: object, *_: object) -> None:
        self._on_optimizer(f"{type(optimizer).__name__}.step", self.optimizer_starts.pop())
        if not self.optimizer_starts:
            self._on_end()
