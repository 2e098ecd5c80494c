"""The values that each size may take, listed where they are few enough."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from tiling_app.engine.model import MAX_SIZE, Divides
from tiling_app.engine.program import Floats, Program, Values
from tiling_app.engine.solver.intervals import high_name, low_name
from tiling_app.engine.solver.parts import Check, Part, intervals_for_any_shape

MAX_LISTED = 2**17


def list_domains(
    part: Part, ranges: Mapping[str, Sequence[int]], fixed: Values
) -> dict[str, Floats]:
    """In rising order, less the values that break a condition whatever the other sizes are."""
    box = dict(fixed)
    for name in part.model.shape_names:
        box[low_name(name)] = box[high_name(name)] = fixed[name]
    for name in part.names:
        box[low_name(name)], box[high_name(name)] = ranges[name][0], ranges[name][-1]
    multiples = _fixed_multiples(part, fixed)
    domains = {}
    for name, check in _checks(part).items():
        allowed = ranges[name]
        if not isinstance(allowed, range):
            sizes = np.array(allowed, float)
        elif len(allowed) <= MAX_LISTED and check.can_take(len(allowed)):
            sizes = np.arange(allowed.start, allowed.stop, allowed.step).astype(float)
        elif multiples[name]:
            sizes = np.array(
                [size for size in _divisors(multiples[name]) if size in allowed], float
            )
        else:
            continue
        if multiples[name]:
            sizes = sizes[multiples[name] % sizes == 0]
        ends = {low_name(name): sizes, high_name(name): sizes}
        domains[name] = sizes[check(box | ends, sizes.shape)]
    return domains


def _fixed_multiples(part: Part, fixed: Values) -> dict[str, int]:
    """What each size must divide, directly or through other sizes, or else 0."""
    multiples = dict.fromkeys(part.names, 0)
    for name, program in _dividing_the_shape(part):
        multiple = abs(float(program(fixed)[0]))
        if multiple.is_integer() and multiple <= MAX_SIZE:
            multiples[name] = math.gcd(multiples[name], int(multiple))
    for link in part.links * len(part.links):
        multiples[link.divisor] = math.gcd(multiples[link.divisor], multiples[link.multiple])
    return multiples


def _divisors(multiple: int) -> list[int]:
    small = np.arange(1, math.isqrt(multiple) + 1)
    small = small[multiple % small == 0]
    return sorted({*small.tolist(), *(multiple // small).tolist()})


@lru_cache(maxsize=128)
def _dividing_the_shape(part: Part) -> list[tuple[str, Program]]:
    return [
        (constraint.divisor.name, Program([constraint.multiple]))
        for constraint in part.model.constraints
        if isinstance(constraint, Divides)
        and constraint.divisor.name in part.names
        and constraint.multiple.symbols.isdisjoint(part.names)
    ]


@lru_cache(maxsize=128)
def _checks(part: Part) -> dict[str, Check]:
    intervals = intervals_for_any_shape(part.model)
    return {
        name: Check(
            (intervals[condition.left].low, intervals[condition.right].high)
            for condition in part.conditions
            if name in condition.symbols and not condition.link
        )
        for name in part.names
    }
