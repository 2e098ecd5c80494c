"""Puts a Python function in front of every operator in PyTorch's dispatcher.

A TorchDispatchMode runs below autograd, where `linear` has already become `t` and `addmm`. A
TorchFunctionMode misses the backward pass, and makes modules leave their fast paths. So this takes
a dispatch key above autograd and autocast, which PyTorch keeps free for such modes.
"""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import Any

import torch
from torch import _C
from torch._functorch import eager_transforms

KEY_NAME = "TESTING_ONLY_GenericMode"
KEY = _C._dispatch_key_parse(KEY_NAME)
KEYS_BELOW = _C._dispatch_keyset_full_after(KEY)
COMPOSITE_KEYS = ("CompositeImplicitAutograd", "CompositeExplicitAutograd")
NUMBERS = {bool, int, float, complex}

# Bookkeeping, and operators with arguments that may not survive a trip through Python.
LEFT_ALONE = re.compile(
    r"^(profiler|prims)::|^aten::(resolve_(conj|neg)|_has_compatible_\w+|_backward|set_data)\("
    r"|\b(Storage|Stream|QScheme|Any|Dict|Future|PyObject)\b"
)


class Operator:
    def __init__(self, full_name: str) -> None:
        self.full_name = full_name
        self.name, _, self.overload = full_name.partition(".")
        self.handle = _C._dispatch_find_schema_or_throw(self.name, self.overload)

    @cached_property
    def parameters(self) -> list[Any]:
        return list(self.handle.schema().arguments)

    @cached_property
    def is_composite(self) -> bool:
        """Whether PyTorch implements it with other operators, for devices that do not."""
        has_kernel = partial(_C._dispatch_has_kernel_for_dispatch_key, self.full_name)
        return any(map(has_kernel, COMPOSITE_KEYS))

    @cached_property
    def writes(self) -> list[int]:
        """The positions of the arguments that it changes in place."""
        if self.name.startswith("c10d::") and self.name.endswith("_"):  # their schemas do not say
            return [0]
        aliases = (parameter.alias_info for parameter in self.parameters)
        return [at for at, alias in enumerate(aliases) if alias and alias.is_write]

    @cached_property
    def tensor_positions(self) -> list[int]:
        types = (str(parameter.type) for parameter in self.parameters)
        return [at for at, text in enumerate(types) if text in ("Tensor", "Optional[Tensor]")]

    def has_number_for_tensor(self, args: tuple[Any, ...]) -> bool:
        """In `x + 1`, PyTorch wraps the 1 in a tensor, and unwraps it again for Python."""
        count = len(args)
        return any(at < count and type(args[at]) in NUMBERS for at in self.tensor_positions)


Handler = Callable[..., Any]  # takes the Operator, the dispatch keys, and the call's arguments


class Interceptor:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._seen: set[str] = set()
        self._module_count = 0
        self._libraries = {"_": _C._dispatch_library("IMPL", "_", KEY_NAME)}
        self._libraries["_"].fallback_fallthrough()
        self._pending = threading.local()
        self._trampoline = self._define_trampoline()
        _make_exceptions()
        self.cover_new_operators()

    def cover_new_operators(self) -> None:
        """An import, such as that of torch_npu, may have defined some."""
        if len(sys.modules) == self._module_count:
            return
        self._module_count = len(sys.modules)
        for name in set(_C._dispatch_get_all_op_names()) - self._seen:
            try:
                operator = Operator(name)
            except RuntimeError:  # it has a kernel, but no schema yet
                continue
            self._seen.add(name)
            if not LEFT_ALONE.search(str(operator.handle.schema())):
                namespace = name.partition("::")[0]
                if namespace not in self._libraries:
                    self._libraries[namespace] = _C._dispatch_library("IMPL", namespace, "")
                self._libraries[namespace].impl(name, KEY, partial(self._handler, operator), True)

    def run(self, operator: Operator, keys: Any, args: Any, kwargs: Any, look_inside: bool) -> Any:
        """Hands the call on. With `look_inside`, the calls that it makes reach the handler too."""
        call = partial(operator.handle.redispatch_boxed, keys & KEYS_BELOW, *args, **kwargs)
        if look_inside:
            return self._allowing_numbers(call)
        _C._dispatch_tls_set_dispatch_key_excluded(KEY, True)
        try:
            if operator.has_number_for_tensor(args):
                return self._allowing_numbers(call)
            return call()
        finally:
            _C._dispatch_tls_set_dispatch_key_excluded(KEY, False)

    def _allowing_numbers(self, call: Callable[[], Any]) -> Any:
        """PyTorch wraps a Python number again only while a `prims` operator runs.

        A plain scalar tensor would not do: it promotes dtypes differently.
        """
        self._pending.job = job = [call]
        with _C.DisableTorchFunction():
            self._trampoline()
        return job.pop()

    def _define_trampoline(self) -> Callable[[], None]:
        def run_pending() -> None:
            job = self._pending.job
            job.append(job.pop()())

        key = _C.DispatchKey.CompositeExplicitAutograd
        library = self._libraries["prims"] = _C._dispatch_library("FRAGMENT", "prims", "")
        library.define("opatlas_run() -> ()", "")
        library.impl("opatlas_run", key, run_pending, False)
        return partial(torch.ops.prims.opatlas_run.default._op_dk, key)


def _make_exceptions() -> None:
    """For the parts of PyTorch that would fail with the key on."""
    # These operators, such as flex_attention, are dispatched in Python.
    torch._ops._HIGHER_ORDER_OP_DEFAULT_FALLTHROUGH_DISPATCH_KEYS.append(KEY)
    for operator in torch._ops._higher_order_ops.values():
        operator.fallthrough(KEY)
    # These give a new tensor its class, which fails if Python has seen the tensor before.
    tensor = torch.Tensor
    tensor.__new__ = staticmethod(_unseen(tensor.__new__))
    tensor._make_subclass = staticmethod(_unseen(tensor._make_subclass))
    tensor.as_subclass = _unseen(tensor.as_subclass)
    # The backward pass of torch.func wraps numbers in tensors that Python cannot be given.
    eager_transforms._autograd_grad = _unseen(eager_transforms._autograd_grad)


def _unseen(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def without_interception(*args: Any, **kwargs: Any) -> Any:
        with _C._ExcludeDispatchKeyGuard(_C.DispatchKeySet(KEY)):
            return function(*args, **kwargs)

    return without_interception


def intercept_this_thread(is_on: bool) -> None:
    """Autograd's threads follow the thread that starts the backward pass."""
    _C._dispatch_tls_set_dispatch_key_included(KEY, is_on)
