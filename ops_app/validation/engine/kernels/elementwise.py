"""Runs an elementwise formula over broadcast tensors, without a temporary of their size."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ops_app.validation.engine import jit
from ops_app.validation.engine.kernels.half import Half
from ops_app.validation.engine.tensors import CHUNK, DType, Tensor, allocate, bits_of, widen

Formula = Callable[..., tuple[Any, ...]]
Piece = tuple[Tensor, ...]

# A formula's temporaries stay under the 128 KiB from which malloc gives memory back to the
# system, only to fault it in again for the next piece.
NUMPY_CHUNK = 2**14
NANOSECONDS_SAVED = {"float32": 1, "bfloat16": 3, "float16": 20}  # by compiling, per element


def apply(formula: Formula, inputs: Sequence[Tensor], count: int) -> list[Tensor]:
    """`count` outputs in the inputs' dtype. bfloat16 is computed in float32, the rest as it is."""
    dtype = inputs[0].dtype
    shape = np.broadcast_shapes(*(tensor.shape for tensor in inputs))
    outputs = [allocate(shape, dtype) for _ in range(count)]
    if loop := _compiled(formula, dtype, outputs[0].size):
        bits = [*map(bits_of, inputs)], [*map(bits_of, outputs)]
        for piece in _pieces(*bits, f"u{dtype.itemsize}", CHUNK, "contig"):
            loop(*piece)
    else:
        working = np.float32 if dtype.name == "bfloat16" else dtype
        for arguments, targets in _pieces(inputs, outputs, working, NUMPY_CHUNK):
            for target, values in zip(targets, _evaluate(formula, arguments), strict=True):
                target[...] = values
    return outputs


def _evaluate(formula: Formula, arguments: Piece) -> Sequence[Tensor]:
    if arguments[0].dtype != np.float16:
        return formula(*arguments)
    # A broadcast factor is one value over and over, and need be converted only once.
    halves = (Half(widen(each[:1] if each.strides == (0,) else each)) for each in arguments)
    return [result.values for result in formula(*halves)]


def _compiled(formula: Formula, dtype: DType, size: int) -> Callable[..., object] | None:
    saved = NANOSECONDS_SAVED.get(dtype.name)
    if not (saved and jit.announce(size, saved)):
        return None
    from ops_app.validation.engine.jit.formulas import compile_loop

    return compile_loop(formula, dtype.name)


def _pieces(
    inputs: Sequence[Tensor], outputs: Sequence[Tensor], dtype: DTypeLike, size: int, *flags: str
) -> Iterator[tuple[Piece, Piece]]:
    modes = ["readonly"] * len(inputs) + ["writeonly"] * len(outputs)
    access: list[Any] = [[mode, *flags] for mode in modes]
    with np.nditer(
        [*inputs, *outputs],
        ["external_loop", "buffered", "zerosize_ok"],
        access,
        [dtype] * len(access),
        casting="unsafe",
        buffersize=size,
    ) as pieces:
        for piece in pieces:
            yield piece[: len(inputs)], piece[len(inputs) :]
