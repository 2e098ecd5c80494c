"""The values that each searched size may take."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.arithmetic import values_of
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import MAX_SIZE, Model


def search_ranges(model: Model, shape: Mapping[str, int]) -> dict[str, Sequence[int]]:
    """In rising order, for a complete shape."""
    uppers = values_of(
        tuple(axis.upper for axis in model.searched), {**fixed_values(model), **shape}
    )
    ranges: dict[str, Sequence[int]] = {}
    for axis, upper in zip(model.searched, uppers, strict=True):
        if not 0 < upper <= MAX_SIZE:
            cause = say(
                "the bound of {name} must be above 0 and at most {limit:,}, "
                "but for this shape it is {bound}",
                name=axis.name,
                limit=MAX_SIZE,
                bound=f"{upper:g}",
            )
            raise InputError(cause)
        if axis.values:
            ranges[axis.name] = axis.values[: bisect_left(axis.values, upper) + 1]
        else:
            steps = math.ceil(upper / axis.align)
            ranges[axis.name] = range(axis.align, steps * axis.align + 1, axis.align)
    return ranges
