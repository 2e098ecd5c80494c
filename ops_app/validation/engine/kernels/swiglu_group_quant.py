"""SwigluGroupQuant: silu(x0) * x1 over the halves of the last axis, then one of four quantizers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise

import numpy as np

from dashboard.phrases import say
from ops_app.validation.engine.formats import shape_text
from ops_app.validation.engine.kernels import block_quant, swiglu_cases
from ops_app.validation.engine.kernels.base import FLOATS, Kernel, require
from ops_app.validation.engine.kernels.swiglu_cases import BLOCK, DST_TYPES, DYNAMIC, MX
from ops_app.validation.engine.references import Golden
from ops_app.validation.engine.tensors import (
    CHUNK,
    Tensor,
    allocate,
    bits_of,
    chunks,
    code_values,
    dtype_named,
    look_up,
    narrow,
    widen,
)

NO_CLAMP = -1.0
LEAST_GROUP_MAXIMUM = np.float32(1e-8)


@dataclass(frozen=True)
class Activation:
    """The value before quantization, computed a few rows at a time and never held whole."""

    x: Tensor
    weight: Tensor | None
    clamp_limit: float

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.x.shape[:-1], self.x.shape[-1] // 2

    def pieces(self, rows: range) -> Iterator[tuple[slice, Tensor]]:
        """Yields the values a few rows at a time, each with its slice of the flat output."""
        width = self.shape[-1]
        halves = self.x.reshape(-1, 2, width)
        for part in chunks(rows, max(1, 2 * CHUNK // width)):
            values = self._gate(halves[part, 0])
            values *= self._clamp(widen(halves[part, 1]), least=-self.clamp_limit)
            if self.weight is not None:
                values *= self.weight.reshape(-1, 1)[part]
            yield slice(part.start * width, part.stop * width), values.reshape(-1)

    def _clamp(self, values: Tensor, least: float) -> Tensor:
        return values if self.clamp_limit == NO_CLAMP else values.clip(least, self.clamp_limit)

    def _silu(self, values: Tensor) -> Tensor:
        gate = self._clamp(values, least=-np.inf)
        result: Tensor = gate * (1 / (1 + np.exp(-gate)))
        return result

    def _gate(self, x0: Tensor) -> Tensor:
        if x0.itemsize > 2:
            return self._silu(widen(x0))
        return look_up(self._silu_by_code, bits_of(x0))

    @cached_property
    def _silu_by_code(self) -> Tensor:
        """A 16-bit format has few enough values to compute them all once."""
        return self._silu(code_values(self.x.dtype))


def swiglu_group_quant(
    x: Tensor,
    weight: Tensor | None = None,
    group_index: Tensor | None = None,
    scale: Tensor | None = None,
    *,
    dst_type: int = 36,
    quant_mode: int = BLOCK,
    block_size: int = 0,
    round_scale: bool = False,
    clamp_limit: float = NO_CLAMP,
    dst_type_max: float = 15.0,
    output_origin: bool = False,
) -> tuple[Golden, Golden, Golden | None]:
    require(
        quant_mode in range(4),
        say("quant_mode must be 0, 1, 2 or 3, not {quant_mode}", quant_mode=quant_mode),
    )
    if clamp_limit == 0 and quant_mode not in (BLOCK, MX):
        clamp_limit = NO_CLAMP
    require(clamp_limit > 0 or clamp_limit == NO_CLAMP, say("clamp_limit must be above 0, or -1"))
    _check_shapes(x, weight, most_axes=7 if quant_mode == MX else 8)
    groups = _groups(math.prod(x.shape[:-1]), group_index)
    activation = Activation(x, weight, clamp_limit)

    if quant_mode in (BLOCK, MX):
        require(
            x.dtype != np.float32,
            say(
                "x must be float16 or bfloat16 in quant_mode {quant_mode}, not float32",
                quant_mode=quant_mode,
            ),
        )
        require(
            not output_origin,
            say("output_origin must be false in quant_mode {quant_mode}", quant_mode=quant_mode),
        )
        rows = range(groups[-1].stop)
        return *_by_block(activation, rows, quant_mode, dst_type, block_size, round_scale), None

    require(dst_type_max > 0, say("dst_type_max must be above 0"))
    if quant_mode == DYNAMIC:
        factors, y_scale = _dynamic_scales(activation, groups, dst_type_max, group_index)
    else:
        factors, y_scale = _static_scales(scale, len(groups))
    # In these modes the device writes every row. Past the last group, y is zero.
    y = allocate(activation.shape, dtype_named("hifloat8"))
    for group, factor in zip(groups, factors, strict=True):
        _fill(y, activation, group, factor)
    if not output_origin:
        return Golden(y), y_scale, None
    y_origin = allocate(activation.shape, x.dtype)
    _fill(y_origin, activation, range(math.prod(x.shape[:-1])), 1)
    return Golden(y), y_scale, Golden(y_origin)


def _check_shapes(x: Tensor, weight: Tensor | None, most_axes: int) -> None:
    shape = shape_text(x.shape)
    require(
        2 <= x.ndim <= most_axes,
        say(
            "x must have 2 to {most_axes} axes; its shape is {shape}",
            most_axes=most_axes,
            shape=shape,
        ),
    )
    require(x.size, say("x must not be empty; its shape is {shape}", shape=shape))
    require(
        x.shape[-1] % 256 == 0,
        say("the last axis of x must be a multiple of 256; its shape is {shape}", shape=shape),
    )
    rows = x.size // x.shape[-1]
    require(
        weight is None or weight.size == rows,
        say("weight must have {rows} elements, one a row", rows=rows),
    )


def _groups(rows: int, group_index: Tensor | None) -> list[range]:
    if group_index is None:
        return [range(rows)]
    require(
        group_index.ndim == 1 and group_index.size, say("group_index must have one axis, not empty")
    )
    require(group_index.min() >= 0, say("group_index must not hold a negative count"))
    ends = (min(end, rows) for end in accumulate(group_index.tolist(), initial=0))
    return [range(start, stop) for start, stop in pairwise(ends)]


def _by_block(
    activation: Activation, rows: range, mode: int, dst_type: int, block_size: int, rounded: bool
) -> tuple[Golden, Golden]:
    require(
        dst_type in DST_TYPES,
        say("dst_type must be 35, 36, 40 or 41, not {dst_type}", dst_type=dst_type),
    )
    is_fp4 = DST_TYPES[dst_type].startswith("float4")
    *leading, width = activation.shape
    quantize: Callable[..., tuple[Tensor, Tensor]]
    if mode == BLOCK:
        require(
            not is_fp4,
            say("dst_type {dst_type} is FP4, which needs quant_mode 1", dst_type=dst_type),
        )
        block, quantize = 128, partial(block_quant.fp8_blocks, round_scale=rounded)
        scales = allocate((*leading, width // block), np.float32)
    else:
        require(rounded, say("round_scale must be true in quant_mode 1"))
        block, quantize = 32, block_quant.mx_fp4_blocks if is_fp4 else block_quant.mx_fp8_blocks
        scales = allocate((*leading, width // block // 2, 2), dtype_named("float8_e8m0"))
    require(
        block_size in (0, block),
        say("block_size must be 0 or {block} in quant_mode {mode}", block=block, mode=mode),
    )

    y = allocate(activation.shape, dtype_named(DST_TYPES[dst_type]))
    for place, values in activation.pieces(rows):
        blocks = slice(place.start // block, place.stop // block)
        y.reshape(-1)[place], scales.reshape(-1)[blocks] = quantize(values, y.dtype)
    computed = range(len(rows) * width // block)
    scales.reshape(-1)[computed.stop :] = 0  # E8M0 has no zero, and holds NaN for it
    return Golden(y, (range(len(rows) * width),)), Golden(scales, (computed,))


def _static_scales(scale: Tensor | None, count: int) -> tuple[Tensor, Golden]:
    factors = np.empty(0) if scale is None else scale
    require(
        factors.shape == (count,),
        say("quant_mode 2 needs scale, of shape {count}: one a group", count=count),
    )
    return factors, Golden(factors, defined=())  # the device writes no y_scale in this mode


def _dynamic_scales(
    activation: Activation, groups: list[range], limit: float, group_index: Tensor | None
) -> tuple[Tensor, Golden]:
    peaks = [[np.abs(values).max() for _, values in activation.pieces(group)] for group in groups]
    maxima = np.array([np.max([LEAST_GROUP_MAXIMUM, *each]) for each in peaks])
    scales = maxima / limit
    # The device rounds the factor in these two ways, and writes no scale for an empty group.
    factors = 1 / scales if group_index is None else limit / maxima
    return factors, Golden(scales, tuple(range(n, n + 1) for n, rows in enumerate(groups) if rows))


def _fill(output: Tensor, activation: Activation, rows: range, factor: float) -> None:
    for place, values in activation.pieces(rows):
        output.reshape(-1)[place] = narrow(values * factor, output.dtype)


KERNEL = Kernel(
    swiglu_group_quant,
    dtypes={"x": FLOATS, "weight": ["float32"], "group_index": ["int64"], "scale": ["float32"]},
    propose=swiglu_cases.propose,
    adjust=swiglu_cases.fill_group_index,
)
