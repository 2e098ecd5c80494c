"""For dynamic shapes: the k tilings that serve a whole sweep with the least worst-case loss.

It bisects on the loss. Each step solves a set cover over a sample of the shapes, the witnesses. If
the cover fails a shape outside the sample, that shape joins it and the step repeats. So the table
of every tiling against every shape is never built.
"""

import math
import sys
import time
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from tiling_app.engine.program import Floats
from tiling_app.engine.studies.answers import MAX_TILINGS, Choice
from tiling_app.engine.studies.candidates import Losses, candidates
from tiling_app.engine.studies.covering import OutOfTimeError, cover
from tiling_app.engine.studies.pairs import evaluate_pairs
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Point, Swept

SECONDS_FOR_ALL_COUNTS = 40.0
FIRST_WITNESSES = 48
NEW_WITNESSES = 4
TIE = 1e-9


def choose_tilings(
    swept: Swept, most: int, progress: Progress = no_progress, among: list[Sizes] | None = None
) -> list[Choice]:
    """A choice for each count up to `most`, or up to the first that loses nothing."""
    if not 1 <= most <= MAX_TILINGS:
        raise InputError(say("the number of tilings must be from 1 to {limit}", limit=MAX_TILINGS))
    if not swept.solved:
        raise InputError(say("no shape of the sweep has a tiling"))
    search = _Search(among or candidates(swept.model, swept.solved), Losses(swept))
    choices: list[Choice] = []
    while len(choices) < most and search.worst > TIE:
        choices.append(search.best_of(len(choices) + 1, most, progress))
    return choices


def served(swept: Swept, choice: Choice) -> Swept:
    """The sweep, with each shape given the cheapest of the chosen tilings that fits it."""
    if not choice.tilings:
        raise InputError(
            say(
                "no {count} of the candidate tilings fit every shape: allow more",
                count=choice.count,
            )
        )
    losses = Losses(swept)
    tilings = np.array(choice.tilings, dtype=np.float64)
    table = losses.table(tilings)
    picks = table.argmin(axis=0)
    grid = evaluate_pairs(swept, tilings[picks], losses.shapes)
    pipes = list(grid.pipes)
    slowest = np.argmax(list(grid.pipes.values()), axis=0)
    columns = (column.tolist() for column in (picks, grid.cost, slowest, table.min(axis=0)))
    changed = [
        Point(
            point.shape,
            "feasible" if loss else point.status,
            choice.tilings[pick],
            cost,
            point.lower_bound,
            pipes[pipe],
            loss=loss,
        )
        for point, pick, cost, pipe, loss in zip(swept.solved, *columns, strict=True)
    ]
    unsolved = [point for point in swept.points if not point.tiling]
    return replace(swept, points=sorted(changed + unsolved, key=attrgetter("shape")))


class _Search:
    def __init__(self, tilings: list[Sizes], losses: Losses) -> None:
        self.tilings = tilings
        self.sizes = np.array(tilings, dtype=np.float64)
        self.losses = losses
        # The swaps and the bisection ask for the same few rows again and again.
        self.row = lru_cache(4 * MAX_TILINGS)(lambda at: losses.table(self.sizes[[at]])[0])
        self.witnessed = losses.table(self.sizes, _spread(len(losses.best), FIRST_WITNESSES))
        self.chosen: list[int] = []
        self.worst = self.mean = math.inf

    def best_of(self, count: int, most: int, progress: Progress) -> Choice:
        deadline = time.monotonic() + SECONDS_FOR_ALL_COUNTS / most
        too_low = 0.0
        try:
            while self.worst > TIE:
                # Near the end, ask for any gain at all: failing to find one proves optimality.
                is_last = self.worst - too_low < 0.05 * self.worst or math.isinf(self.worst)
                target = self.worst - TIE if is_last else (too_low + self.worst) / 2
                progress(count - 1, most)
                if not self.reach(min(target, sys.float_info.max), count, deadline):
                    if is_last:
                        break
                    too_low = target
            is_proven = True
        except OutOfTimeError:
            is_proven = False
        if not self.chosen:
            return Choice(count, [], None, None, is_proven, len(self.tilings))
        self.lower_the_mean(count)
        tilings = sorted({self.tilings[at] for at in self.chosen})
        return Choice(count, tilings, self.worst, self.mean, is_proven, len(self.tilings))

    def reach(self, target: float, count: int, deadline: float) -> bool:
        """Whether `count` tilings can keep every loss within the target."""
        while self.worst > target:
            if (seconds := deadline - time.monotonic()) < 0:
                raise OutOfTimeError
            chosen = cover(self.witnessed <= target, count, seconds)
            if chosen is None:
                return False
            losses = self.offer(chosen)
            if len(failed := np.flatnonzero(losses > target)):
                new = {int(losses.argmax()), *failed[_spread(len(failed), NEW_WITNESSES)].tolist()}
                columns = self.losses.table(self.sizes, sorted(new))
                self.witnessed = np.hstack([self.witnessed, columns])
        return True

    def offer(self, chosen: list[int]) -> Floats:
        """Keeps these tilings if they are the best so far. Returns each shape's loss under them."""
        losses: Floats = np.min([self.row(at) for at in chosen], axis=0)
        score = float(losses.max()), float(losses.mean())
        if score < (self.worst, self.mean):
            self.chosen, (self.worst, self.mean) = chosen, score
        return losses

    def lower_the_mean(self, count: int) -> None:
        """Many choices tie on the worst loss. Swaps one tiling at a time for a better mean."""
        for slot in [*range(count)] * 2:
            rest = self.chosen[:slot] + self.chosen[slot + 1 :]
            merged = np.minimum(self.witnessed, self.witnessed[rest].min(axis=0, initial=np.inf))
            means = merged[:, :FIRST_WITNESSES].mean(axis=1)
            means[merged.max(axis=1) > self.worst] = np.inf
            self.offer([*rest[:slot], int(means.argmin()), *rest[slot:]])


def _spread(length: int, count: int) -> list[int]:
    return sorted(set(np.linspace(0, length - 1, count).round().astype(int).tolist()))
