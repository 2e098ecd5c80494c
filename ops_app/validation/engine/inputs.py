"""Inputs drawn from a case's seed: the same on every machine, whatever else is run."""

import math
import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input, regroup
from ops_app.validation.engine.formats import check_size
from ops_app.validation.engine.tensors import (
    DType,
    Tensor,
    chunks,
    dtype_named,
    format_of,
    narrow,
    parts_of,
    value_range,
)

DEFAULT_LOW, DEFAULT_HIGH = -2, 2
DRAWN_AT_ONCE = 2**16  # changing this would change the values that a seed gives
ELEMENTS_PER_PLANTED_VALUE = 512


def generate_inputs(case: Case, given: Mapping[int, Tensor | None] = {}) -> list[Tensor | None]:
    """Each input has its own random stream, so a `given` one does not change the others."""
    check_size(case.memory_bytes, say("the case"))
    name = zlib.crc32(case.name.encode())
    return [
        given[index]
        if index in given
        else generate(spec, np.random.default_rng([case.seed, name, index]))
        for index, spec in enumerate(case.inputs)
    ]


def with_attribute_values(
    case: Case, inputs: Sequence[Tensor | None], names: Sequence[str]
) -> list[Tensor | None]:
    """An attribute named like one of the operator's inputs supplies that input's value."""
    filled = list(inputs)
    for name, index in zip(names, regroup(range(len(inputs)), case.input_groups), strict=False):
        if name in case.attributes and isinstance(index, int) and case.inputs[index].dtype:
            filled[index] = _from_attribute(name, case.attributes[name], case.inputs[index])
    return filled


def generate(spec: Input, rng: np.random.Generator) -> Tensor | None:
    if spec.shape is None:
        return None
    tensor = np.empty(spec.shape, dtype_named(spec.dtype))
    flat = tensor.reshape(-1)
    if format_of(flat.dtype).kind == "complex":
        flat = parts_of(flat).reshape(-1)
    low, high, *required = spec.data_range + (None,) * (2 - len(spec.data_range))
    bounds = [DEFAULT_LOW if low is None else low, DEFAULT_HIGH if high is None else high]
    draw = _floats if format_of(flat.dtype).kind == "float" else _integers
    for part in chunks(range(flat.size), DRAWN_AT_ONCE):
        flat[part] = narrow(draw(rng, bounds, flat.dtype, part.stop - part.start), flat.dtype)
    # With one or two elements, planting the bounds would leave no random value.
    planted = (*required, low, high) if flat.size > 2 else required
    _plant(flat, [value for value in planted if value is not None], rng)
    return tensor


def _floats(rng: np.random.Generator, bounds: list[float], dtype: DType, count: int) -> Tensor:
    if bounds[0] == bounds[1] or all(map(math.isnan, bounds)):
        return np.full(count, _nearest(bounds[0], dtype))
    low, high = sorted(_finite(bound, dtype) for bound in bounds)
    share = rng.random(count)
    if low < 0 < high and max(-low, high) > 0.99 * value_range(dtype)[1]:
        # A uniform draw over a format's whole range would give only huge values.
        magnitude = value_range(dtype)[1] ** rng.uniform(-1, 1, count)
        values = np.where(share < 0.5, -magnitude, magnitude).clip(low, high)
    else:
        values = low * (1 - share) + high * share
    return values if dtype.itemsize == 8 else values.astype(np.float32)


def _integers(rng: np.random.Generator, bounds: list[float], dtype: DType, count: int) -> Tensor:
    low, high = sorted(int(_finite(bound, dtype)) for bound in bounds)
    if high >= 2**63:
        return rng.integers(low, high, count, np.uint64, endpoint=True)
    return rng.integers(low, high, count, np.int64, endpoint=True)


def _plant(flat: Tensor, values: list[float], rng: np.random.Generator) -> None:
    """Makes sure that each value occurs, as far as there is room."""
    if not values:
        return
    copies = max(1, flat.size // max(ELEMENTS_PER_PLANTED_VALUE, 4 * len(values)))
    places = rng.choice(flat.size, min(flat.size, copies * len(values)), replace=False)
    for index, value in enumerate(values):
        flat[places[index :: len(values)]] = _nearest(value, flat.dtype)


def _finite(value: float, dtype: DType) -> float:
    least, greatest = value_range(dtype)
    return min(max(0 if math.isnan(value) else value, least), greatest)


def _nearest(value: float, dtype: DType) -> float:
    if format_of(dtype).kind != "float":
        return int(_finite(value, dtype))
    return float(_finite(value, dtype) if math.isfinite(value) else value)


def _from_attribute(name: str, value: object, spec: Input) -> Tensor | None:
    if value is None:
        return None
    try:
        with np.errstate(all="ignore"):
            tensor = np.array(value, dtype_named(spec.dtype))
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            say(
                "attribute {name} cannot be the value of a {dtype} input",
                name=name,
                dtype=spec.dtype,
            )
        ) from None
    if spec.shape is None or tensor.size not in (1, math.prod(spec.shape)):
        return tensor
    return np.resize(tensor, spec.shape)
