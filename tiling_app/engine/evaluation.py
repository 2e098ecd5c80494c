"""What a given tiling costs and which constraints it breaks, for one tiling or a grid of them."""

import math
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from tiling_app.engine import inputs
from tiling_app.engine.expressions import align_up, number, symbol
from tiling_app.engine.formula_printer import Formulas
from tiling_app.engine.model import AtMost, Constraint, Divides, Model, assignments
from tiling_app.engine.program import Flags, Floats, Program, program_of
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solution import Breach, Evaluation


class Grid(NamedTuple):
    """Read-only arrays of equal dimensions. Where a cost is NaN, the tiling is not feasible."""

    cost: Floats
    pipes: dict[str, Floats]
    usage: dict[str, Floats]
    feasible: Flags


def as_inequality(constraint: Constraint) -> AtMost:
    if isinstance(constraint, AtMost):
        return constraint
    return AtMost(abs(constraint.multiple % constraint.divisor), number(0))


def evaluate(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int], tiling: Mapping[str, int]
) -> Evaluation:
    inputs.check_limits(model, limits)
    shape = inputs.complete_shape(model, shape, limits)
    tiling = inputs.complete_tiling(model, tiling)
    evaluation = measure(model, shape, tiling)
    broken = (
        *_axis_breaches(search_ranges(model, shape), tiling),
        *_buffer_breaches(evaluation.usage, limits),
        *_constraint_breaches(model, {**inputs.fixed_values(model), **shape, **tiling}),
    )
    return msgspec.structs.replace(evaluation, broken=broken)


def measure(model: Model, shape: Mapping[str, int], tiling: dict[str, int]) -> Evaluation:
    """Costs and buffer use, with no checks. The shape and the tiling must be complete."""
    results = _measures(model)({**inputs.fixed_values(model), **shape, **tiling})
    names = [*model.pipes, *model.buffers]
    numbers = [float(result) for result in results]
    for name, value in zip(names, numbers, strict=True):
        if math.isnan(value):
            raise undefined_error(name, tiling)
    pipes = dict(zip(model.pipes, numbers, strict=False))
    uses = (int(use) if use % 1 == 0 and abs(use) < 2**63 else use for use in numbers[len(pipes) :])
    return Evaluation(
        tiling, max(pipes.values()), pipes, dict(zip(model.buffers, uses, strict=True))
    )


def undefined_error(subject: Message, tiling: Mapping[str, int]) -> InputError:
    return InputError(
        say(
            "{subject} is not a number (NaN) at {tiling}: its formula has a division by "
            "zero, an overflow, or a log or power with no value",
            subject=subject,
            tiling=assignments(tiling),
        )
    )


def evaluate_grid(model: Model, values: Mapping[str, ArrayLike], limits: Mapping[str, int]) -> Grid:
    """`values` has an array for every axis, by name. The arrays broadcast together."""
    inputs.check_limits(model, limits)
    arrays = {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}
    extent = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    known: dict[str, Floats | float] = {**inputs.fixed_values(model), **arrays}
    results = [np.broadcast_to(result, extent) for result in _measures(model)(known)]
    pipes = dict(zip(model.pipes, results, strict=False))
    usage = dict(zip(model.buffers, results[len(pipes) :], strict=True))
    cost = reduce(np.maximum, pipes.values())
    sides = _all_sides(model)(known)
    holds = [
        *(use <= limits[name] for name, use in usage.items()),
        *map(np.less_equal, sides[::2], sides[1::2]),
    ]
    return Grid(cost, pipes, usage, reduce(np.logical_and, holds, ~np.isnan(cost)))


def _measures(model: Model) -> Program:
    return program_of((*model.pipes.values(), *model.buffers.values()))


def _all_sides(model: Model) -> Program:
    """Both sides of each constraint, then of each searched size's alignment and bounds."""
    constraints = list(model.constraints)
    for axis in model.searched:
        size, align = symbol(axis.name), number(axis.align)
        constraints += [
            AtMost(align, size),
            AtMost(size, align_up(axis.upper, align)),
            Divides(align, size),
        ]
    return Program([side for each in constraints for side in as_inequality(each).operands])


def _axis_breaches(ranges: dict[str, range], tiling: dict[str, int]) -> Iterator[Breach]:
    for name, size in tiling.items():
        step, last = ranges[name].step, ranges[name][-1]
        if size % step:
            message = say(
                "{name} is {size}, not a multiple of {align}", name=name, size=size, align=step
            )
            yield Breach(name, message)
        elif size > last:
            message = say(
                "{name} is {size}, above its bound of {bound}", name=name, size=size, bound=last
            )
            yield Breach(name, message)


def _buffer_breaches(usage: Mapping[str, float], limits: Mapping[str, int]) -> Iterator[Breach]:
    for name, use in usage.items():
        if use > limits[name]:
            message = say(
                "{name} needs {use}, over its limit of {limit}",
                name=name,
                use=use,
                limit=limits[name],
            )
            yield Breach(name, message)


def _constraint_breaches(model: Model, values: Mapping[str, float]) -> Iterator[Breach]:
    sides = _all_sides(model)(values)
    for constraint, left, right in zip(model.constraints, sides[::2], sides[1::2], strict=False):
        if not left <= right:
            text = Formulas(model).constraint(constraint)
            first, second = (f"{side:.12g}" for side in Program(constraint.operands)(values))
            message = say(
                "{constraint} does not hold: its sides are {first} and {second}",
                constraint=text,
                first=first,
                second=second,
            )
            yield Breach(text, message)
