"""A bound that adds up over parts (a Lagrangian dual).

Where two pipes are in balance, or a buffer is shared, each part alone can be cheap by leaning on
the others, so the least of each line says little.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiling_app.engine.program import Floats

ROUNDS = 40  # for the lanes, and again for each capacity


class Blend(NamedTuple):
    """A weighted mean of the lanes, plus a price on each load.

    Over all the parts of a tiling that fits, it is at most the tiling's cost plus `allowance`.
    """

    lines: list[int]
    weights: Floats
    allowance: float  # the price of the capacities

    def __call__(self, columns: Floats) -> Floats:
        blend: Floats = np.einsum("p,pc->c", self.weights, columns[self.lines])
        return blend


def best_blend(tables: Sequence[Floats], lanes: int, capacities: Floats) -> Blend | None:
    """Looks for the weights that bound the sum of these parts best. The last lines are loads."""
    lines = [*range(lanes), *range(-len(capacities), 0)]
    amounts = [table[lines] for table in tables]
    if not all(np.isfinite(each).all() for each in amounts):
        return None
    room = np.maximum(capacities, 1)
    shares = np.full(lanes, 1 / lanes)
    floors = np.sum([each[:lanes].min(axis=1) for each in amounts], axis=0)
    prices = np.abs(floors).max() / room / len(lines)
    best, highest = None, -np.inf
    for turn in range(1, ROUNDS * (1 + len(capacities)) + 1):
        weights = np.concatenate([shares, prices])
        blend = Blend(lines, weights, float(prices @ capacities))
        sums = np.sum([each[:, (weights @ each).argmin()] for each in amounts], axis=0)
        if (bound := weights @ sums - blend.allowance) > highest:
            best, highest = blend, bound
        costs, loads = sums[:lanes], sums[lanes:]
        step = 4 / np.sqrt(turn)
        shares = shares * np.exp(step * (costs - costs.max()) / (np.abs(costs).max() or 1))
        shares = shares / shares.sum()
        prices = prices * np.exp(step * np.clip((loads - capacities) / room, -0.5, 0.5))
    return best
