"""Runs an elementwise formula over broadcast tensors, without a temporary of their size."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ops_app.validation.engine.kernels.half import Half
from ops_app.validation.engine.tensors import CHUNK, DType, Tensor, allocate, bits_of, widen

Formula = Callable[..., tuple[Any, ...]]
Piece = tuple[Tensor, ...]

# A formula's temporaries stay under the 128 KiB from which malloc gives memory back to the
# system, only to fault it in again for the next piece.
NUMPY_CHUNK = 2**14
NANOSECONDS_SAVED = {"float32": 1, "bfloat16": 3, "float16": 20}  # by compiling, per element
LARGE = 2**20  # elements; a smaller tensor is never worth compiling for
LOADING_SECONDS = 1.0  # to load Numba, and to compile on the first run after an install

_seconds_lost = 0.0


def apply(formula: Formula, inputs: Sequence[Tensor], count: int) -> list[Tensor]:
    """Returns `count` outputs in the inputs' dtype. bfloat16 is computed in float32."""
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
    # A broadcast scalar has a stride of 0, and is converted only once.
    halves = (Half(widen(each[:1] if each.strides == (0,) else each)) for each in arguments)
    return [result.values for result in formula(*halves)]


def _compiled(formula: Formula, dtype: DType, size: int) -> Callable[..., object] | None:
    """None until compiling would have saved this process the time that loading Numba takes."""
    global _seconds_lost
    if size < LARGE or dtype.name not in NANOSECONDS_SAVED:
        return None
    _seconds_lost += size * NANOSECONDS_SAVED[dtype.name] / 1e9
    if _seconds_lost < LOADING_SECONDS:
        return None
    from ops_app.validation.engine.kernels.compiled import compile_loop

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
