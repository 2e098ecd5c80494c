"""What a given tiling costs and which constraints it breaks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import msgspec

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from tiling_app.engine import inputs
from tiling_app.engine.arithmetic import values_of
from tiling_app.engine.expressions import Op, align_up, apply, ceil, maximum, number, symbol
from tiling_app.engine.formula_printer import Formulas
from tiling_app.engine.model import (
    MAX_SIZE,
    AtMost,
    Constraint,
    Divides,
    Model,
    SearchedAxis,
    assignments,
)
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solution import Breach, Evaluation


def as_inequality(constraint: Constraint) -> AtMost:
    if isinstance(constraint, AtMost):
        return constraint
    return AtMost(abs(constraint.multiple % constraint.divisor), number(0))


def feasibility_rules(model: Model) -> list[AtMost]:
    """All that a tiling must satisfy, except the buffers' limits."""
    rules = [rule for axis in model.searched for rule in _axis_rules(axis)]
    return [as_inequality(each) for each in (*model.constraints, *rules)]


def _axis_rules(axis: SearchedAxis) -> list[Constraint]:
    size, align = symbol(axis.name), number(axis.align)
    if not axis.values:
        largest = align_up(axis.upper, align)
        return [AtMost(align, size), AtMost(size, largest), Divides(align, size)]
    if axis.is_power_of_two:
        largest = maximum(align, 2 * (ceil(axis.upper) - 1))
        return [AtMost(align, size), AtMost(size, largest), Divides(size, number(MAX_SIZE))]
    matches = apply(Op.EQUAL, size, axis.smallest)
    for previous, value in pairwise(axis.values):
        matches += apply(Op.EQUAL, size, value) * apply(Op.LESS, previous, axis.upper)
    return [AtMost(number(1), matches)]


def evaluate(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int], tiling: Mapping[str, int]
) -> Evaluation:
    inputs.check_limits(model, limits)
    shape = inputs.complete_shape(model, shape, limits)
    tiling = inputs.complete_tiling(model, tiling)
    evaluation = measure(model, shape, tiling)
    broken = (
        *_axis_breaches(model, search_ranges(model, shape), tiling),
        *_buffer_breaches(evaluation.usage, limits),
        *_constraint_breaches(model, {**inputs.fixed_values(model), **shape, **tiling}),
    )
    return msgspec.structs.replace(evaluation, broken=broken)


def measure(model: Model, shape: Mapping[str, int], tiling: dict[str, int]) -> Evaluation:
    """Costs and buffer use, with no checks. The shape and the tiling must be complete."""
    formulas = (*model.pipes.values(), *model.buffers.values())
    numbers = values_of(formulas, {**inputs.fixed_values(model), **shape, **tiling})
    names = [*model.pipes, *model.buffers]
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


def _axis_breaches(
    model: Model, ranges: Mapping[str, Sequence[int]], tiling: dict[str, int]
) -> Iterator[Breach]:
    for axis in model.searched:
        name, size, step, last = axis.name, tiling[axis.name], axis.align, ranges[axis.name][-1]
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
        elif size not in ranges[name]:
            values = ", ".join(map(str, ranges[name]))
            message = say(
                "{name} is {size}, not one of {values}", name=name, size=size, values=values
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
    for constraint in model.constraints:
        left, right = values_of(as_inequality(constraint).operands, values)
        if not left <= right:
            text = Formulas(model).constraint(constraint)
            first, second = (f"{side:.12g}" for side in values_of(constraint.operands, values))
            message = say(
                "{constraint} does not hold: its sides are {first} and {second}",
                constraint=text,
                first=first,
                second=second,
            )
            yield Breach(text, message)
