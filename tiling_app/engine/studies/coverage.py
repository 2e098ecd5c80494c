"""How much a lookup loses on the shapes between the swept ones, against each one's best tiling."""

import math
import time
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from tiling_app.engine.program import Floats
from tiling_app.engine.studies.answers import Coverage
from tiling_app.engine.studies.grains import grains_of, problem_keys
from tiling_app.engine.studies.loss import loss
from tiling_app.engine.studies.pairs import PAIRS_AT_ONCE, evaluate_pairs
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Swept
from tiling_app.engine.studies.sweeping import solve_shape

MAX_SOLVED = 1024  # with more different shapes than this left to solve, they are sampled
MAX_SECONDS = 10.0
ROUNDS = 6
SAMPLES = 1024  # in each round
SOLVES = 24  # in each round: of the samples that seem to lose most, and as many at random


def coverage_of(swept: Swept, best: Swept) -> Coverage:
    """`swept` has the tilings that the lookup holds, and `best` each swept shape's optimum."""
    search = _Search(swept, best)
    grains = grains_of(swept.model)
    # The smallest size of each grain in range: all others of that grain cost the same.
    firsts = [
        (low, range(-(-low // grain) * grain + 1, high + 1, grain))
        for (low, high), grain in zip(swept.ranges.values(), grains, strict=True)
    ]
    if math.prod(1 + len(rest) for _, rest in firsts) - len(search.optima) <= MAX_SOLVED:
        shapes = list(product(*([low, *rest] for low, rest in firsts)))
        is_exact = search.solve(shapes)
        search.judge(shapes)
    else:
        is_exact = False
        search.sample()
    losses = np.array(list(search.losses.values()))
    answered = losses[np.isfinite(losses)]
    return Coverage(
        float(answered.max(initial=0)), len(losses), int(np.isinf(losses).sum()), is_exact
    )


class _Search:
    def __init__(self, swept: Swept, best: Swept) -> None:
        self.swept = swept
        self.deadline = time.monotonic() + MAX_SECONDS
        keys = problem_keys(swept.model, [point.shape for point in best.points])
        self.optima = dict(zip(keys, best.points, strict=True))
        self.rivals = set(best.tilings)  # each is the best for some shape
        self.losses = {point.shape: point.loss or 0.0 for point in swept.solved}

    def solve(self, shapes: Sequence[Sizes]) -> bool:
        """Whether there was time to prove the best tiling of each."""
        model, limits = self.swept.model, self.swept.limits
        keys = problem_keys(model, shapes)
        for shape, key in zip(shapes, keys, strict=True):
            if key not in self.optima:
                if (seconds := self.deadline - time.monotonic()) <= 0:
                    return False
                self.optima[key] = point = solve_shape(model, shape, limits, seconds)
                if point.tiling:
                    self.rivals.add(point.tiling)
        return all(self.optima[key].status != "feasible" for key in keys)

    def judge(self, shapes: Sequence[Sizes]) -> None:
        """Records the loss of each shape that some known tiling fits."""
        shapes = [shape for shape in shapes if shape not in self.losses]
        self.losses |= {
            shape: share
            for shape, share in zip(shapes, self.estimate(shapes).tolist(), strict=True)
            if not math.isnan(share)
        }

    def estimate(self, shapes: Sequence[Sizes]) -> Floats:
        """Exact for a solved shape, and never too high. Infinite if the lookup has no answer."""
        offered = self.cheapest(self.swept.tilings, shapes)
        others = self.cheapest(self.rivals.difference(self.swept.tilings), shapes)
        with np.errstate(invalid="ignore"):
            return loss(offered, np.minimum(offered, others))

    def cheapest(self, tilings: Iterable[Sizes], shapes: Sequence[Sizes]) -> Floats:
        rows, columns = np.array(list(tilings)), np.array(shapes)
        least = np.full(len(shapes), np.inf)
        step = max(1, PAIRS_AT_ONCE // max(1, len(shapes)))
        for first in range(0, len(rows) if shapes else 0, step):
            grid = evaluate_pairs(self.swept, rows[first : first + step, None], columns)
            least = np.minimum(least, np.where(grid.feasible, grid.cost, np.inf).min(axis=0))
        return least

    def sample(self) -> None:
        """Each round draws shapes at even ratios, and half of them beside the worst so far."""
        random = np.random.default_rng(0)
        low, high = np.array(list(self.swept.ranges.values()), dtype=np.float64).T
        for _ in range(ROUNDS):
            drawn = np.exp(random.uniform(np.log(low), np.log(high + 1), (SAMPLES, len(low))))
            finite = (shape for shape, share in self.losses.items() if share < math.inf)
            worst = np.array(sorted(finite, key=self.losses.__getitem__)[-SOLVES:])
            near = worst[random.integers(len(worst), size=SAMPLES // 2)]
            drawn[::2] = near * np.exp(random.normal(0, 0.3, near.shape))
            shapes = list(map(tuple, np.clip(drawn, low, high).astype(np.int64).tolist()))
            suspects = np.nan_to_num(self.estimate(shapes), posinf=0).argsort()[-SOLVES:]
            self.solve([*(shapes[at] for at in suspects), *shapes[:SOLVES]])
            self.judge(shapes)
            if time.monotonic() > self.deadline:
                break
