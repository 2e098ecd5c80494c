"""Runs an elementwise formula over broadcast tensors, without a temporary of their size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ops_app.validation.engine.tensors import CHUNK, DType, Tensor, allocate

Formula = Callable[..., tuple[Tensor, ...]]


def apply(formula: Formula, inputs: Sequence[Tensor], count: int, working: DType) -> list[Tensor]:
    """`count` outputs in the inputs' dtype. Each operation rounds to the `working` one."""
    shape = np.broadcast_shapes(*(tensor.shape for tensor in inputs))
    outputs = [allocate(shape, inputs[0].dtype) for _ in range(count)]
    operands = [*inputs, *outputs]
    access: list[Any] = [["readonly"]] * len(inputs) + [["writeonly"]] * count
    with np.nditer(
        operands,
        ["external_loop", "buffered", "zerosize_ok"],
        access,
        [working] * len(operands),
        casting="unsafe",
        buffersize=CHUNK,
    ) as pieces:
        for piece in pieces:
            for target, values in zip(piece[-count:], formula(*piece[:-count]), strict=True):
                target[...] = values
    return outputs
