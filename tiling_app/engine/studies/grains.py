"""Which shapes a model cannot tell apart, so that a sweep solves only one of them.

If a model sees M only through `ceil(M / m)`, with m a multiple of 16, then M from 17 to 32 is one
problem. The grain of M is then 16.
"""

import math
from collections.abc import Sequence

from tiling_app.engine.expressions import Expr, Op, ceil, walk
from tiling_app.engine.model import Model
from tiling_app.engine.studies.shapes import Sizes


def problem_keys(model: Model, shapes: Sequence[Sizes]) -> list[Sizes]:
    """Shapes with equal keys have the same feasible tilings, at exactly the same costs."""
    grains = grains_of(model)
    return [tuple(-(-n // grain) for n, grain in zip(each, grains, strict=True)) for each in shapes]


def grains_of(model: Model) -> list[int]:
    aligns = {axis.name: axis.align for axis in model.searched}
    steps: dict[str, list[int]] = {name: [] for name in model.shape_names}

    def is_count(node: Expr) -> bool:
        """Whether it is `ceil(shape axis / tile)`. If so, records the tile's alignment."""
        if node.op is not Op.CEIL or node.args[0].op is not Op.DIVIDE:
            return False
        total, tile = node.args[0].args
        step = aligns.get(tile.name, tile.value)
        if is_found := total.name in steps and step >= 1 and step % 1 == 0:
            steps[total.name].append(int(step))
        return is_found

    bounds = [ceil(axis.upper / axis.align) for axis in model.searched]
    sides = [side for constraint in model.constraints for side in constraint.operands]
    for node in walk([*bounds, *sides, *model.buffers.values(), *model.pipes.values()], is_count):
        if node.name in steps:
            steps[node.name].append(1)
    return [math.gcd(*each) or 1 for each in steps.values()]
