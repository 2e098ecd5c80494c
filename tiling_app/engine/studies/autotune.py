"""The few tilings to hand to an autotuner, which tries every one of them on every shape."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from tiling_app.engine.evaluation import as_inequality
from tiling_app.engine.expressions import number
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import AtMost
from tiling_app.engine.program import Program
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.candidates import candidates
from tiling_app.engine.studies.lookup import MAX_BLOCKS, block_count, capacity_rules
from tiling_app.engine.studies.pairs import PAIRS_AT_ONCE
from tiling_app.engine.studies.selection import choose_tilings
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Swept


def autotune_tilings(swept: Swept, best: Swept, most: int) -> list[Sizes]:
    """Up to `most`, each of which can be launched at every swept shape.

    First those of least worst-case loss, then the next best for the costliest shape. There are
    none if the model does not give its block count.
    """
    if (blocks := block_count(best.model)) is None:
        return []
    constraints = (*best.model.constraints, AtMost(blocks, number(MAX_BLOCKS)))
    launchable = Swept(replace(best.model, constraints=constraints), best.limits, best.points)
    chosen = swept.tilings
    if len(chosen) > most or _fitting_everywhere(launchable, chosen) != chosen:
        among = _fitting_everywhere(launchable, candidates(best.model, best.solved))
        chosen = choose_tilings(best, most, among=among)[-1].tilings if among else []
    if len(chosen) < most:
        chosen = [*chosen, *_fitting_everywhere(launchable, _runners_up(launchable, most))]
    return list(dict.fromkeys(chosen))[:most]


def _runners_up(swept: Swept, count: int) -> list[Sizes]:
    costliest = max(swept.solved, key=lambda point: point.cost or 0)
    shape = dict(zip(swept.model.shape_names, costliest.shape, strict=True))
    found = solve(swept.model, shape, swept.limits, alternatives=count)
    tilings = [found.tiling, *(other.tiling for other in found.alternatives)]
    return [tuple(tiling.values()) for tiling in tilings if tiling]


def _fitting_everywhere(swept: Swept, tilings: Sequence[Sizes]) -> list[Sizes]:
    """Within every buffer and constraint. A size may exceed its axis, as Triton masks tails."""
    model = swept.model
    rules = [*capacity_rules(model, swept.limits), *map(as_inequality, model.constraints)]
    program = Program([side for rule in rules for side in rule.operands])
    shapes = np.array([point.shape for point in swept.solved], dtype=np.float64)
    known = fixed_values(model) | dict(zip(model.shape_names, shapes.T, strict=True))
    step = max(1, PAIRS_AT_ONCE // len(shapes))
    fitting = []
    for first in range(0, len(tilings), step):
        some = tilings[first : first + step]
        sizes = np.array(some, dtype=np.float64).T[:, :, None]
        sides = program(known | dict(zip(model.searched_names, sizes, strict=True)))
        holds = np.ones((len(some), len(shapes)), dtype=bool)
        for left, right in zip(sides[::2], sides[1::2], strict=True):
            holds &= left <= right
        fitting += [tiling for tiling, row in zip(some, holds, strict=True) if row.all()]
    return fitting
