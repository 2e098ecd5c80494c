"""Describes arguments without their contents: first as cheap keys, and as JSON if they are new."""

from __future__ import annotations

import math
from collections import deque
from itertools import chain
from typing import Any

import torch

from .dispatch import NUMBERS, Operator
from .values import Sighting, sight

TENSOR, NUMBER, NUMBER_LIST, TENSOR_LIST, OTHER = range(5)
Key = tuple[Any, ...]  # it starts with one of those

PLAIN = {type(None), str, torch.dtype, torch.device, torch.layout, torch.memory_format}
# As the profiler writes them.
ENUMERATORS = {
    torch.strided: 0,
    torch.sparse_coo: 1,
    torch.contiguous_format: 0,
    torch.preserve_format: 1,
    torch.channels_last: 2,
    torch.channels_last_3d: 3,
}
NUMBER_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
MAX_LENGTH = 256  # of a text or a list of numbers


class Describer:
    def __init__(self) -> None:
        self._contents: deque[object] = deque(maxlen=16)  # what `item` returned lately

    def note_content(self, number: object) -> None:
        """It is left out if it comes back as an argument. 0.5 or 1.0 is more likely a constant."""
        is_round = isinstance(number, float) and abs(number) <= 16 and number * 16 % 1 == 0
        if isinstance(number, float) and not is_round:
            self._contents.append(number)

    def key(self, argument: Any, tensors: list[Sighting]) -> Key:
        """Adds the tensors that it meets to `tensors`."""
        kind = type(argument)
        if isinstance(argument, torch.Tensor):
            tensors.append(seen := sight(argument))
            memory = seen.memory
            return TENSOR, seen.region[:3], memory.device, argument.requires_grad, memory.role
        if kind in NUMBERS:
            if kind is complex or (kind is float and argument in self._contents):
                return NUMBER, kind, None
            return NUMBER, kind, _as_json(argument)
        if kind is list or kind is tuple:
            if all(type(each) is int or type(each) is bool for each in argument):
                return NUMBER_LIST, tuple(argument) if len(argument) <= MAX_LENGTH else None
            items = tuple([self.key(each, tensors) for each in argument])
            if all(item[0] == NUMBER for item in items):
                return NUMBER_LIST, _finite([item[2] for item in items])
            # A collective, such as all_gather, takes a list of lists.
            lists = (item[1] if item[0] == TENSOR_LIST else (item,) for item in items)
            return TENSOR_LIST, tuple(chain.from_iterable(lists))
        return OTHER, argument if kind in PLAIN else None

    def inputs(
        self, operator: Operator, keys: tuple[Key, ...], named: dict[str, Key]
    ) -> list[dict[str, Any]]:
        """Every parameter of the schema. PyTorch leaves out those that have their default."""
        inputs = []
        for at, parameter in enumerate(operator.parameters):
            key = keys[at] if at < len(keys) else named.get(parameter.name)
            fields = as_input(key or self.key(parameter.default_value, []))
            if key and key[0] == NUMBER and at in operator.tensor_positions:
                dtype = NUMBER_DTYPES[key[1]]
                fields.update(kind="tensor", dtype=dtype, shape=[], is_number=True)
            inputs.append({**fields, "name": parameter.name})
        return inputs


def as_input(key: Key) -> dict[str, Any]:
    """The fields of `traces_app.engine.inputs.Input`, with dtypes as torch names them."""
    tag, first = key[:2]
    if tag == TENSOR:
        _, (dtype, shape, strides), device, requires_grad, role = key
        fields = {"device": device, "requires_grad": requires_grad, "role": role}
        return {"kind": "tensor", "dtype": str(dtype), "shape": shape, "strides": strides, **fields}
    if tag == NUMBER:
        return {"kind": "scalar", "value": key[2]}
    if tag == NUMBER_LIST:
        return {"kind": "list", "value": first}
    if tag == TENSOR_LIST:
        return {"kind": "tensors", "items": [as_input(item) for item in first]}
    if isinstance(first, torch.dtype):
        return {"kind": "scalar", "dtype": str(first)}
    if first in ENUMERATORS:
        return {"kind": "scalar", "value": ENUMERATORS[first]}
    return {"kind": "blank", "value": None if first is None else str(first)[:MAX_LENGTH]}


def _as_json(number: float) -> float | str:
    """JSON has no infinity or NaN, and the reader no integers of over 64 bits."""
    fits = math.isfinite(number) if isinstance(number, float) else number < 2**63
    return number if fits else repr(float(number))


def _finite(numbers: list[Any]) -> tuple[float, ...] | None:
    is_plain = all(type(number) in NUMBERS for number in numbers)
    return tuple(numbers) if is_plain and len(numbers) <= MAX_LENGTH else None
