"""What many tilings cost at once, and which of them fit."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tiling_app.engine import inputs
from tiling_app.engine.evaluation import feasibility_rules
from tiling_app.engine.model import Model
from tiling_app.engine.program import Flags, Floats, program_of


class Grid(NamedTuple):
    """Read-only arrays of equal dimensions. Where a cost is NaN, the tiling is not feasible."""

    cost: Floats
    pipes: dict[str, Floats]
    usage: dict[str, Floats]
    feasible: Flags


def evaluate_grid(model: Model, values: Mapping[str, ArrayLike], limits: Mapping[str, int]) -> Grid:
    """`values` has an array for every axis, by name. The arrays broadcast together."""
    inputs.check_limits(model, limits)
    arrays = {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}
    extent = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    known: dict[str, Floats | float] = {**inputs.fixed_values(model), **arrays}
    measures = program_of((*model.pipes.values(), *model.buffers.values()))
    results = [np.broadcast_to(result, extent) for result in measures(known)]
    pipes = dict(zip(model.pipes, results, strict=False))
    usage = dict(zip(model.buffers, results[len(pipes) :], strict=True))
    cost = reduce(np.maximum, pipes.values())
    sides = program_of(tuple(side for rule in feasibility_rules(model) for side in rule.operands))(
        known
    )
    holds = [
        *(use <= limits[name] for name, use in usage.items()),
        *map(np.less_equal, sides[::2], sides[1::2]),
    ]
    return Grid(cost, pipes, usage, reduce(np.logical_and, holds, ~np.isnan(cost)))
