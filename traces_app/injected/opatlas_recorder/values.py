"""Numbers the tensors that calls pass to one another. A value is a tensor between two writes."""

from __future__ import annotations

from itertools import count
from typing import Any, NamedTuple

import torch

PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
NO_BASE = -1
# Where a value came from: unknown, this call, or the call that made its base.
OUTSIDE, THIS_CALL, AS_BASE = range(3)
MAX_VIEWS = 4096  # of one storage; a data set that is sliced for every batch has no end of them


class Memory:
    """What is known of a storage. It is kept on the storage, and so is freed with it."""

    __slots__ = ("device", "latest", "role", "values")

    def __init__(self, device: str) -> None:
        self.device = device
        self.role = ""
        self.latest = NO_BASE  # the value that made or last wrote it
        self.values: dict[Any, int] = {}  # by region, and by tensor and region


class Sighting(NamedTuple):
    """A tensor at one moment. It holds no reference, so the tensor is freed when it would be."""

    memory: Memory
    identity: int
    region: tuple[Any, ...]  # dtype, shape, strides and offset


def memory_of(tensor: torch.Tensor) -> Memory:
    try:
        notes = tensor.untyped_storage().__dict__
    except RuntimeError:  # it has no storage: it is sparse, or inside vmap
        notes = {}
    memory: Memory | None = notes.get("_opatlas")
    if memory is None:
        memory = notes["_opatlas"] = Memory(tensor.device.type)
    return memory


def sight(tensor: torch.Tensor) -> Sighting:
    memory = memory_of(tensor)
    if isinstance(tensor, torch.nn.Parameter):
        memory.role = "parameter"
    try:
        region = tensor.dtype, tensor.shape, tensor.stride(), tensor.storage_offset()
        is_known = type(tensor) in PLAIN_TENSORS or _are_integers(*region[1], *region[2], region[3])
    except RuntimeError:  # it is ragged or compressed
        is_known = False
    if not is_known:
        region = tensor.dtype, None, None, None
    return Sighting(memory, tensor._cdata, region)


def _are_integers(*sizes: object) -> bool:
    """A subclass, such as a jagged or a fake tensor, may have symbols for sizes."""
    return all(type(size) is int for size in sizes)


class Values:
    def __init__(self) -> None:
        self._numbers = count()
        self.new: list[int] = []  # the number, base and origin of each since this was cleared

    def read(self, tensor: Sighting) -> int:
        """A tensor that no call returned, such as `x.data`, is known by its region alone."""
        memory, identity, region = tensor
        value = memory.values.get((identity, region))
        if value is None:
            value = memory.values.get(region)
        if value is None:
            origin = OUTSIDE if memory.latest == NO_BASE else AS_BASE
            value = self._add(tensor, memory.latest, origin)
        return value

    def returned(self, tensor: Sighting, inputs: list[Sighting], values: list[int]) -> int:
        """A new tensor, a view of an input, or an input itself. `values` are those of `inputs`."""
        for at, given in enumerate(inputs):
            if given.memory is tensor.memory:
                return values[at] if given == tensor else self._add(tensor, values[at], THIS_CALL)
        return self._add(tensor, tensor.memory.latest, THIS_CALL)

    def written(self, tensor: Sighting) -> int:
        """Every other view of its memory is out of date from now on."""
        tensor.memory.values.clear()
        tensor.memory.latest = NO_BASE
        return self._add(tensor, NO_BASE, THIS_CALL)

    def _add(self, tensor: Sighting, base: int, origin: int) -> int:
        memory, identity, region = tensor
        value = next(self._numbers)
        self.new += value, base, origin
        if memory.latest == NO_BASE:
            memory.latest = value
        if len(memory.values) > MAX_VIEWS:
            memory.values.clear()
        memory.values[identity, region] = value
        memory.values.setdefault(region, value)
        return value
