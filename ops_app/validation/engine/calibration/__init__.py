"""Finds the error that is natural for each element of an output, by calling the reference.

docs/references.md gives the formula. A reference that takes no wider inputs is left uncalibrated.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ops_app.validation.engine.calibration.pooling import pooled
from ops_app.validation.engine.calibration.probes import Probes, is_widened
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.references import Formula, Golden, Inputs, Noise
from ops_app.validation.engine.tensors import (
    DType,
    Tensor,
    chunks,
    format_of,
    narrow,
    precision_of,
    widen,
)

FLOAT32_SLACK = 2.0**-17  # relative error of a long computation in float32
FLOAT32_ERRORS = 4  # times the reference's own error in float32
NEGLIGIBLE = 2.0**-40  # of an output's mean magnitude
FLOAT64_GAIN = 2.0**-29  # the precision of float64 over that of float32
STEP_NUDGE = 4  # times the rounding error of the working dtype
SAMPLES, LEAST_DISTINCT = 64, 4  # of an output, to tell whether it is a selection
POOLED_FROM = 2**12  # elements


@np.errstate(all="ignore")
def calibrate(
    formula: Formula,
    case: Case,
    inputs: Inputs,
    goldens: Sequence[Golden | None],
    with_noise: Sequence[bool],
) -> list[Golden | None]:
    """Adds `precise` to each golden that it can, and `noise` where `with_noise` asks for it."""
    calibrated = list(goldens)
    wanted = [index for index, each in enumerate(goldens) if each and _is_inexact(each)]
    probes = Probes.of(formula, case, inputs) if wanted else None
    if probes is None:
        return calibrated
    for index in wanted:
        golden, precise = goldens[index], probes.precise(index)
        assert golden is not None
        if precise is not None and _agrees(golden.tensor, precise):
            noise = _least_noise(probes, index, golden.tensor) if with_noise[index] else None
            calibrated[index] = replace(golden, precise=precise.reshape(-1), noise=noise)
    return calibrated


@np.errstate(all="ignore")
def rounded(golden: Golden) -> Golden:
    """Replaces a golden by its precise value, rounded.

    A finite value stays where that is not finite, as the formula may clamp to its dtype's range.
    """
    if golden.precise is None:
        return golden
    tensor = narrow(golden.precise, golden.tensor.dtype).reshape(golden.tensor.shape)
    if tensor is not golden.precise and not (finite := np.isfinite(widen(tensor))).all():
        clamped = ~finite & np.isfinite(widen(golden.tensor))
        tensor = np.where(clamped, golden.tensor, tensor)
    return replace(golden, tensor=tensor)


def _is_inexact(golden: Golden) -> bool:
    is_number = format_of(golden.tensor.dtype).kind != "bool"
    return is_number and not golden.exact and golden.tensor.size > 0


def _agrees(golden: Tensor, precise: Tensor) -> bool:
    """False if wider inputs change what an output is, as when it holds raw bits."""
    kinds = {format_of(each.dtype).kind for each in (golden, precise)}
    return golden.size == precise.size and len(kinds) == 1


def _is_selection(probes: Probes, index: int) -> bool:
    """Whether an output only picks values of an input, as a sort or a maximum does."""
    precise = probes.precise(index)
    if precise is None or precise.dtype != np.float64:
        return False
    part = slice(None, None, precise.size // SAMPLES + 1)
    sample = precise.reshape(-1)[part]
    if (sample != sample.astype(np.float32)).any() or np.unique(sample).size < LEAST_DISTINCT:
        return False
    # A value that is passed on moves with its input's noise; a rounded one does not.
    response, picked = probes.response(index), sample != 0
    if response is None or not response.slope[part][picked].all():
        return False
    inputs = filter(is_widened, probes.inputs)
    return any(np.isin(sample[picked], widen(each)).all() for each in inputs)


def _least_noise(probes: Probes, index: int, golden: Tensor) -> Noise:
    """What any element is allowed. Most right outputs are within it, and need no more calls."""
    zeros = np.broadcast_to(0.0, golden.size)
    floor = _floor(probes.targets[index], zeros, zeros, golden.dtype)
    return Noise(zeros, floor, 0, measure=partial(_noise, probes, index, golden))


@np.errstate(all="ignore")
def _noise(probes: Probes, index: int, golden: Tensor) -> Noise | None:
    response = probes.response(index)
    if response is None:
        return None
    target, slope, error, ties = response
    if golden.size >= POOLED_FROM:
        width = golden.shape[-1]
        slope, error = pooled(slope, target, width), pooled(error, target, width)
    epsilon = _working_epsilon(probes, index, golden.dtype)
    nudge = STEP_NUDGE * (epsilon / 2 + FLOAT32_SLACK)
    floor = _floor(target, slope, error, golden.dtype)
    return Noise(slope, floor, epsilon, ties, partial(probes.steps, index, nudge, slope))


def _floor(target: Tensor, slope: Tensor, error: Tensor, dtype: DType) -> Tensor:
    if format_of(dtype).kind == "integer":
        return np.broadcast_to(0.0, target.size)
    floor: Tensor = np.abs(target)
    if not np.isfinite(total := floor.sum()):
        total = np.nan_to_num(floor, copy=False, posinf=0).sum()
    negligible = NEGLIGIBLE * min(total / floor.size, sys.float_info.max)
    for part in chunks(range(floor.size)):
        slack = FLOAT32_SLACK * (floor[part] + slope[part])
        floor[part] = slack + FLOAT32_ERRORS * error[part] + negligible
    if precision_of(dtype)[0] < 2.0**-30:
        floor *= FLOAT64_GAIN
    return floor


def _working_epsilon(probes: Probes, index: int, dtype: DType) -> float:
    """A kernel computes in its output's precision, or for a quantised output in its inputs'.

    It is 0 for selected values, and for the indices that come with them: nothing is rounded.
    """
    number = format_of(dtype)
    if number.kind != "integer" and number.bits >= 16:
        return 0 if _is_selection(probes, index) else precision_of(dtype)[0]
    if any(_is_selection(probes, each) for each in probes.targets):
        return 0
    return max(precision_of(each.dtype)[0] for each in filter(is_widened, probes.inputs))
