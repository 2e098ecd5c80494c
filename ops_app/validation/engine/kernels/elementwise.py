"""Runs an elementwise formula over broadcast tensors, without a temporary of their size."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ops_app.validation.engine import jit
from ops_app.validation.engine.tensors import CHUNK, DType, Tensor, allocate, bits_of

Formula = Callable[..., tuple[Tensor, ...]]
Piece = tuple[Tensor, ...]


def apply(formula: Formula, inputs: Sequence[Tensor], count: int) -> list[Tensor]:
    """`count` outputs in the inputs' dtype. bfloat16 is computed in float32, the rest as it is."""
    dtype = inputs[0].dtype
    shape = np.broadcast_shapes(*(tensor.shape for tensor in inputs))
    outputs = [allocate(shape, dtype) for _ in range(count)]
    if loop := _compiled(formula, dtype, outputs[0].size):
        bits = [*map(bits_of, inputs)], [*map(bits_of, outputs)]
        for piece in _pieces(*bits, f"u{dtype.itemsize}", "contig"):
            loop(*piece)
    else:
        working = np.float32 if dtype.name == "bfloat16" else dtype
        for arguments, targets in _pieces(inputs, outputs, working):
            for target, values in zip(targets, formula(*arguments), strict=True):
                target[...] = values
    return outputs


def _compiled(formula: Formula, dtype: DType, size: int) -> Callable[..., object] | None:
    if dtype.itemsize > 4 or not jit.announce(size, slow_in_numpy=dtype == np.float16):
        return None
    from ops_app.validation.engine.jit.formulas import compile_loop

    return compile_loop(formula, dtype.name)


def _pieces(
    inputs: Sequence[Tensor], outputs: Sequence[Tensor], dtype: DTypeLike, *flags: str
) -> Iterator[tuple[Piece, Piece]]:
    access: list[Any] = [["readonly", *flags]] * len(inputs) + [["writeonly", *flags]] * len(
        outputs
    )
    with np.nditer(
        [*inputs, *outputs],
        ["external_loop", "buffered", "zerosize_ok"],
        access,
        [dtype] * len(access),
        casting="unsafe",
        buffersize=CHUNK,
    ) as pieces:
        for piece in pieces:
            yield piece[: len(inputs)], piece[len(inputs) :]
