"""Quantizes a flat tensor with a scale for each block. The given values are overwritten."""

import numpy as np

from ops_app.validation.engine.tensors import (
    DType,
    Tensor,
    bits_of,
    dtype_named,
    narrow,
    value_range,
)

LEAST_MAXIMUM = np.float32(1e-4)
BIAS = 127  # of a float32's exponent, and of E8M0
MANTISSA_BITS = 23


def block_maxima(values: Tensor, block: int) -> Tensor:
    """The greatest magnitude in each block, as float32; NaN where the block has one."""
    # Magnitudes have the same order as integers, whose maximum is twice as fast to find.
    maxima = np.maximum.reduceat(bits_of(np.abs(values)), np.arange(0, values.size, block))
    return maxima.view(values.dtype).astype(np.float32)


def fp8_blocks(values: Tensor, dtype: DType, round_scale: bool) -> tuple[Tensor, Tensor]:
    """FP8 values, and a float32 scale for each 128. NaN and infinity do not count towards it."""
    maxima = block_maxima(values, 128)
    if not np.isfinite(maxima).all():
        maxima = block_maxima(np.where(np.isfinite(values), values, 0), 128)
    scales, factors = _fp8_scales(maxima, dtype)
    if round_scale:
        exponents = _exponents_above(scales)
        scales, factors = _power_of_two(exponents), _power_of_two(-exponents)
    return narrow(_scaled(values, factors), dtype), scales


def mx_fp8_blocks(values: Tensor, dtype: DType) -> tuple[Tensor, Tensor]:
    """FP8 values, and an E8M0 scale for each 32."""
    exponents = _exponents_above(_fp8_scales(block_maxima(values, 32), dtype)[0])
    return narrow(_scaled(values, _power_of_two(-exponents)), dtype), _e8m0(exponents)


def mx_fp4_blocks(values: Tensor, dtype: DType) -> tuple[Tensor, Tensor]:
    """FP4 values, and an E8M0 scale for each 32, from the exponent of the bfloat16 maximum."""
    maxima = bits_of(narrow(block_maxima(values, 32), dtype_named("bfloat16")))
    top_exponent = int(np.log2(value_range(dtype)[1]))
    exponents = np.maximum((maxima >> 7 & 0xFF).astype(np.int32) - top_exponent, 0) - BIAS
    scaled = _scaled(values, np.ldexp(np.float32(1), -exponents))
    if dtype == dtype_named("float4_e1m2"):
        scaled += 0  # the vendor's golden gives -0.0 no sign in this format
        if exponents.max() > BIAS:  # the scale is NaN, and the golden gives these no magnitude
            scaled[np.isinf(scaled)] = np.copysign(0, scaled[np.isinf(scaled)])
            scaled[np.isnan(scaled)] = 0
    return narrow(scaled, dtype), _e8m0(exponents)


def _fp8_scales(maxima: Tensor, dtype: DType) -> tuple[Tensor, Tensor]:
    """Each block's scale and its inverse, rounded as the device rounds them."""
    maxima, greatest = np.maximum(maxima, LEAST_MAXIMUM), np.float32(value_range(dtype)[1])
    return maxima * (1 / greatest), greatest / maxima


def _exponents_above(scales: Tensor) -> Tensor:
    """ceil(log2(scale)), from its bits."""
    biased: Tensor = (bits_of(scales) + (2**MANTISSA_BITS - 1)) >> MANTISSA_BITS
    return biased.astype(np.int32) - BIAS


def _power_of_two(exponents: Tensor) -> Tensor:
    powers: Tensor = ((exponents + BIAS) << MANTISSA_BITS).view(np.float32)
    return powers


def _e8m0(exponents: Tensor) -> Tensor:
    codes: Tensor = (exponents + BIAS).astype(np.uint8)
    return codes.view(dtype_named("float8_e8m0"))


def _scaled(values: Tensor, factors: Tensor) -> Tensor:
    values.reshape(factors.size, -1)[...] *= factors[:, None]
    return values
