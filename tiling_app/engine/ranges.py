"""The values that each searched size may take."""

import math
from collections.abc import Mapping

from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import MAX_SIZE, Model
from tiling_app.engine.program import program_of


def search_ranges(model: Model, shape: Mapping[str, int]) -> dict[str, range]:
    """For a complete shape."""
    uppers = program_of(tuple(axis.upper for axis in model.searched))(
        {**fixed_values(model), **shape}
    )
    ranges = {}
    for axis, upper in zip(model.searched, map(float, uppers), strict=True):
        if not 0 < upper <= MAX_SIZE:
            cause = say(
                "the bound of {name} must be above 0 and at most {limit:,}, "
                "but for this shape it is {bound}",
                name=axis.name,
                limit=MAX_SIZE,
                bound=f"{upper:g}",
            )
            raise InputError(cause)
        steps = math.ceil(upper / axis.align)
        ranges[axis.name] = range(axis.align, steps * axis.align + 1, axis.align)
    return ranges
