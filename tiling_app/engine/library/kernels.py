"""Which built-in model describes a profiled kernel, and at what shape.

A profile has tensors but no attributes. Where the tensors do not decide, the kernel is left out.
"""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tiling_app.engine.model import MAX_SIZE
from tiling_app.engine.units import bytes_of
from traces_app.engine.kernels import KernelGroup, Tensor

Dims = tuple[int, ...]

# CANN takes a causal or banded mask in this one size, whatever the lengths of the sequences.
COMPRESSED_MASK = (2048, 2048)
# Vector instructions for each element: round figures, not measurements.
ELEMENTWISE_PASSES = {
    **dict.fromkeys(("Abs", "Add", "Adds", "Cast", "Div", "Exp", "Log", "Maximum", "Minimum"), 1),
    **dict.fromkeys(("Mul", "Muls", "Neg", "RealDiv", "Relu", "ReluGrad", "Rsqrt", "Sqrt"), 1),
    **dict.fromkeys(("Square", "Sub", "TensorMove"), 1),
    **dict.fromkeys(("Sigmoid", "Swish", "Silu", "SwiGlu"), 6),
    **dict.fromkeys(("FastGelu", "Gelu", "Tanh"), 10),
}


class Modelled(NamedTuple):
    model: str
    shape: dict[str, int]


def model_of(kernel: KernelGroup) -> Modelled | None:
    reader = _READERS.get(re.sub(r"V\d$", "", kernel.type))
    if reader is None or kernel.core == "AI_CPU" or not (kernel.inputs and kernel.outputs):
        return None
    size = bytes_of(kernel.inputs[0].dtype)
    modelled = reader(kernel) if size else None
    if modelled is None or size is None:
        return None
    shape = modelled.shape | {"bytes": modelled.shape.get("bytes", size)}
    is_valid = all(1 <= each <= MAX_SIZE for each in shape.values())
    return Modelled(modelled.model, shape) if is_valid else None


def _dims(tensors: tuple[Tensor, ...], at: int) -> Dims:
    """As the program sees them. Empty if the tensor is absent, empty or not recorded."""
    shape = tensors[at].shape if at < len(tensors) else None
    if not shape or min(shape) < 1:
        return ()
    if "FRACTAL_NZ" in tensors[at].format and len(shape) >= 4:
        *batch, column_blocks, row_blocks, rows, columns = shape
        return (*batch, row_blocks * rows, column_blocks * columns)
    return shape


def _matmul(kernel: KernelGroup) -> Modelled | None:
    a, b, c = _dims(kernel.inputs, 0), _dims(kernel.inputs, 1), _dims(kernel.outputs, 0)
    if min(map(len, (a, b, c))) < 2 or len({bytes_of(x.dtype) for x in kernel.inputs[:2]}) > 1:
        return None
    *batch, m, n = c
    # A may be transposed, and the NZ format pads its sides.
    sides = sorted((a[-2:], a[:-3:-1]), key=lambda side: side[0] != m)
    if not (depths := [k for rows, k in sides if _fractals(rows) == _fractals(m)]):
        return None
    shape = {"M": m, "N": n, "K": depths[0]}
    if math.prod(b[:-2]) > 1:
        return Modelled("batch_matmul", {"batch": math.prod(batch), **shape})
    name = "matmul_int8" if kernel.inputs[0].dtype == "DT_INT8" else "matmul"
    return Modelled(name, shape | {"M": math.prod(batch) * m})


def _fractals(size: int) -> int:
    """The NZ format stores a side in blocks of 16."""
    return -(-size // 16)


def _grouped_matmul(kernel: KernelGroup) -> Modelled | None:
    """Only the form with one tensor for all the rows, and one for all the weights."""
    x, weights, y = _dims(kernel.inputs, 0), _dims(kernel.inputs, 1), _dims(kernel.outputs, 0)
    if (len(x), len(weights), len(y)) != (2, 3, 2) or x[0] != y[0]:
        return None
    if len({bytes_of(tensor.dtype) for tensor in kernel.inputs[:2]}) > 1:
        return None
    return Modelled("grouped_matmul", {"groups": weights[0], "M": x[0], "N": y[1], "K": x[1]})


def _prefill(kernel: KernelGroup) -> Modelled | None:
    """The first output, softmax_max, is batch × heads × length × 8 in every dense layout."""
    query, key, maxima = _dims(kernel.inputs, 0), _dims(kernel.inputs, 1), _dims(kernel.outputs, 0)
    if len(maxima) != 4 or len(query) != len(key):
        return None
    batch, heads, length, _ = maxima
    depth = math.prod(query) // (batch * heads * length)
    sizes = {"B": batch, "N": heads, "S": length, "D": depth, "H": heads * depth}
    readings = set()
    for layout in ("BSH", "SBH", "BNSD", "BSND"):
        if depth and query == tuple(sizes[letter] for letter in layout):
            keys = dict(zip(layout, key, strict=True))
            kv_heads = keys["N"] if "N" in keys else keys["H"] // depth
            if keys["B"] == batch and kv_heads and heads % kv_heads == 0:
                readings.add((heads // kv_heads, keys["S"]))
    if len(readings) != 1:
        return None
    [(group, kv_len)] = readings
    is_causal = _dims(kernel.inputs, 6) == COMPRESSED_MASK != (length, kv_len)
    shape = {"batch": batch, "heads": heads, "group": group, "q_len": length, "kv_len": kv_len}
    name = "flash_attention_causal" if is_causal else "flash_attention"
    return Modelled(name, shape | {"head_dim": depth})


def _decode(kernel: KernelGroup) -> Modelled | None:
    """Only with a cache that is not paged, as the lengths in a paged one are not recorded."""
    query, key = _dims(kernel.inputs, 0), _dims(kernel.inputs, 1)
    if (len(query), len(key)) != (4, 4) or query[::3] != key[::3] or query[1:3].count(1) != 1:
        return None
    batch, _, _, depth = query
    at = 1 if query[2] == 1 else 2  # of the heads: BNSD or BSND
    heads, kv_heads, kv_len = query[at], key[at], key[3 - at]
    if heads % kv_heads:
        return None
    shape = {"batch": batch, "heads": heads, "group": heads // kv_heads, "kv_len": kv_len}
    size = bytes_of(kernel.inputs[1].dtype) or 0
    return Modelled("flash_decode", shape | {"head_dim": depth, "bytes": size})


def _rows(name: str, weight_at: int | None, kernel: KernelGroup) -> Modelled | None:
    """A row is as long as the weight, or else the last axis."""
    if not (x := _dims(kernel.inputs, 0)):
        return None
    columns = math.prod(_dims(kernel.inputs, weight_at) if weight_at else ())
    columns = columns if columns > 1 else x[-1]
    return Modelled(name, {"rows": math.prod(x) // columns, "columns": columns})


def _elementwise(passes: int, kernel: KernelGroup) -> Modelled | None:
    tensors = (*kernel.inputs, kernel.outputs[0])
    if any(each.shape is None or not bytes_of(each.dtype) for each in tensors):
        return None
    if any(size < 1 for each in tensors for size in each.shape or ()):
        return None
    sizes = [(math.prod(each.shape or ()), bytes_of(each.dtype) or 0) for each in tensors]
    *inputs, (elements, out_bytes) = sizes
    unit = min(size for count, size in sizes if count >= elements)
    read = sum(count * size for count, size in inputs)
    counts = {"inputs": max(1, read // (elements * unit)), "outputs": out_bytes // unit}
    return Modelled(
        "elementwise", {"elements": elements, **counts, "passes": passes, "bytes": unit}
    )


def _layer_norm(kernel: KernelGroup) -> Modelled | None:
    """V4 has the normalised shape as its second input, before the weight."""
    return _rows("layer_norm", 2 if kernel.type == "LayerNormV4" else 1, kernel)


_READERS: dict[str, Callable[[KernelGroup], Modelled | None]] = {
    **dict.fromkeys(("MatMul", "BatchMatMul", "QuantBatchMatmul"), _matmul),
    "GroupedMatmul": _grouped_matmul,
    "FlashAttentionScore": _prefill,
    **dict.fromkeys(("IncreFlashAttention", "FusedInferAttentionScore"), _decode),
    "RmsNorm": partial(_rows, "rms_norm", 1),
    "LayerNorm": _layer_norm,
    "Softmax": partial(_rows, "softmax", None),
    **{name: partial(_elementwise, passes) for name, passes in ELEMENTWISE_PASSES.items()},
}
