"""The cost over two searched sizes, with the others held at the best tiling's."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.expressions import Op, walk
from tiling_app.engine.grids import evaluate_grid
from tiling_app.engine.inputs import axis_name
from tiling_app.engine.model import Model
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solution import Solution
from tiling_app.engine.studies.answers import Landscape

STEPS = 48
NEIGHBOURS = 2
MARGIN = 8  # steps shown past the last feasible one


def default_pair(model: Model) -> tuple[str, str]:
    """Prefers two sizes that multiply in a buffer's use, then those in the fewest constraints."""
    names = model.searched_names
    tied = {name for each in model.constraints for side in each.operands for name in side.symbols}

    products = (node for node in walk(model.buffers.values()) if node.op is Op.MULTIPLY)
    groups = [node.symbols & {*names} for node in products]

    def interest(pair: tuple[str, str]) -> tuple[bool, int]:
        return {*pair} in groups, -len(tied.intersection(pair))

    return max(combinations(names, 2), key=interest, default=(names[0], ""))


def landscape(model: Model, solution: Solution, x: str = "", y: str = "") -> Landscape:
    if not solution.tiling:
        raise InputError(say("no tiling fits, so there is no landscape"))
    x, y = _pair(model, x, y)
    ranges = search_ranges(model, solution.shape)
    xs = _steps(ranges[x], solution.tiling[x])
    ys = _steps(ranges[y], solution.tiling[y]) if y else [0]
    values = {**solution.shape, **solution.tiling}
    grid = evaluate_grid(model, {**values, x: [xs], y: np.array(ys)[:, None]}, solution.limits)
    overflows = np.full(grid.cost.shape, "", dtype=object)
    for name, use in reversed(grid.usage.items()):
        overflows[use > solution.limits[name]] = name
    costs = grid.cost.astype(object)
    costs[~grid.feasible] = None
    height, width = (int(places.max()) + 1 + MARGIN for places in np.nonzero(grid.feasible))
    shown = np.s_[:height, :width]
    return Landscape(
        x, y, xs[:width], ys[:height], costs[shown].tolist(), overflows[shown].tolist()
    )


def _pair(model: Model, x: str, y: str) -> tuple[str, str]:
    chosen = []
    for typed in filter(None, (x, y)):
        if (name := axis_name(model.searched, typed)) is None:
            known = ", ".join(model.searched_names)
            raise InputError(
                say("{name} is not a searched size; the model has {names}", name=typed, names=known)
            )
        chosen.append(name)
    first, second, *_ = [*dict.fromkeys([*chosen, *default_pair(model)]), ""]
    return first, second


def _steps(sizes: Sequence[int], best: int) -> list[int]:
    """A short range whole. A long one sampled geometrically, plus the best and its neighbours."""
    if len(sizes) <= STEPS:
        return list(sizes)
    spread = np.geomspace(1, len(sizes), STEPS).round().astype(int) - 1
    at = sizes.index(best)
    near = sizes[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
    return sorted({*near, *(sizes[index] for index in spread.tolist())})
