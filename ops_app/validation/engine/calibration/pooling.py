"""Steadies a per-element estimate that rests on few samples."""

import numpy as np

from ops_app.validation.engine.tensors import CHUNK, Tensor, chunks

GREATEST_LIFT = 1000  # an estimate is hardly ever this much too low by chance
LEAST_WIDTH = 16
EXPONENTS = 2**11  # of a float64


def pooled(estimate: Tensor, target: Tensor, width: int) -> Tensor:
    """Lifts each estimate, in place, to the typical one of elements like it.

    Among millions of elements, some estimates are far too low by chance. Elements are alike if
    their values have the same exponent; then each row of `width` gets a factor of its own.
    """
    has_rows = LEAST_WIDTH <= width <= CHUNK
    for part in chunks(range(estimate.size), CHUNK // width * width if has_rows else CHUNK):
        own = estimate[part]
        known = own > 0
        if not known.any():
            continue
        logs = np.log(np.where(known, own, 1))
        exponents = np.abs(target[part]).view(np.int64) >> 52
        counts = np.bincount(exponents, known, EXPONENTS).clip(min=1)
        typical = (np.bincount(exponents, logs, EXPONENTS) / counts)[exponents]
        if has_rows:
            excess = ((logs - typical) * known).reshape(-1, width).sum(1)
            typical += np.repeat(excess / known.reshape(-1, width).sum(1).clip(min=1), width)
        np.maximum(own, np.minimum(np.exp(typical), GREATEST_LIFT * own), out=own)
    return estimate
