"""What is still in the running for one part: feasible tilings, and boxes not yet searched."""

from collections.abc import Mapping, Sequence

import numpy as np

from tiling_app.engine.program import Floats
from tiling_app.engine.solver.boxes import Boxes, Splitter
from tiling_app.engine.solver.domains import list_domains
from tiling_app.engine.solver.parts import Part
from tiling_app.engine.solver.ranking import Floor, Ranking, smallest
from tiling_app.engine.solver.tables import tabulate

SHORTLIST = 24
FEWEST_SPLITS = 128  # boxes a round; a round's fixed cost is about that of so many
HALVES_AT_ONCE = 8192  # so that arrays stay in the processor's cache
MOST_BATCHES = 16
CROWDED = 2**23  # numbers held in boxes, past which the search goes depth first


class Pool:
    def __init__(
        self, part: Part, ranges: Mapping[str, Sequence[int]], fixed: Mapping[str, float]
    ) -> None:
        self.part = part
        self.fixed = fixed
        self.tilings = self.samples = np.empty((part.layout.height, 0))  # samples lie inside boxes
        self.boxes = Boxes(self.tilings, np.empty((len(part.names), 0)))
        domains = list_domains(part, ranges, fixed)
        if not all(map(len, domains.values())):
            return
        if (table := tabulate(part, domains, fixed)) is not None:
            self.tilings = table
        else:
            self.splitter = Splitter(part, ranges, domains, fixed)
            self._add(self.splitter.whole(), keeps_ties=True)

    @property
    def width(self) -> int:
        return int(self.tilings.shape[1]) + self.boxes.width

    @property
    def tables(self) -> tuple[Floats, Floats]:
        return self.tilings, self.boxes.columns

    def shortlist(self, ranking: Ranking, rest: Floor) -> Floats:
        """Feasible tilings that look good."""
        known = np.hstack([self.tilings, self.samples]) if self.samples.size else self.tilings
        if self.samples.size and ranking.count > 1:  # repeats would crowd out the next best
            known = np.unique(known, axis=1)
        shortlist = ranking.shortlist(known, rest, SHORTLIST + ranking.count)
        self.samples = shortlist if self.boxes.width else shortlist[:, :0]
        return shortlist

    def prune(self, ranking: Ranking, rest: Floor) -> None:
        self.tilings = self.tilings.compress(ranking.promising(self.tilings, rest), axis=1)
        if self.boxes.width:
            self.boxes = self.boxes.pick(ranking.promising(self.boxes.columns, rest))

    def advance(self, ranking: Ranking, rest: Floor) -> None:
        """Splits the boxes with the best bounds, and the smallest, which soonest give tilings."""
        batch = HALVES_AT_ONCE // (2 * len(self.part.names))
        count = min(max(FEWEST_SPLITS, self.boxes.width // 4), batch * MOST_BATCHES)
        keys = ranking.keys(self.boxes.columns, rest)
        spans = (self.boxes.highs - self.splitter.lows(self.boxes)) / self.splitter.steps + 1
        by_volume = [spans.prod(axis=0), *keys]
        chosen = np.zeros(self.boxes.width, dtype=bool)
        if self.boxes.columns.size > CROWDED:
            chosen[smallest(by_volume, count)] = True
        elif ranking.capacities.size:
            # A large box seems to be cheap and to need little room, which flatters the other parts.
            chosen[smallest([-by_volume[0]], count)] = True
            chosen[smallest(keys, count // 4)] = True
        else:
            chosen[smallest(keys, count)] = True
            chosen[smallest(by_volume, count // 4)] = True
        indices = np.flatnonzero(chosen)
        first, *others = (
            self.splitter.split(self.boxes.pick(indices[start : start + batch]), ranking, rest)
            for start in range(0, len(indices), batch)
        )
        self.boxes = self.boxes.pick(~chosen)
        self._add(first.plus(*others), keeps_ties=ranking.count > 1)

    def _add(self, boxes: Boxes, keeps_ties: bool) -> None:
        """Tries each box's corners. One whose first tiling meets its bounds holds none better."""
        lows = self.splitter.lows(boxes)
        corners, feasible = self.part.candidates(np.hstack([lows, boxes.highs]), self.fixed)
        self.samples = np.hstack([self.samples, corners.compress(feasible, axis=1)])
        firsts, is_first_feasible = corners[:, : boxes.width], feasible[: boxes.width]
        is_settled = (lows == boxes.highs).all(axis=0)
        if not keeps_ties:
            is_settled |= is_first_feasible & (firsts <= boxes.columns).all(axis=0)
        if is_settled.any():
            self.tilings = np.hstack([self.tilings, firsts[:, is_settled & is_first_feasible]])
        self.boxes = self.boxes.plus(boxes.pick(~is_settled))
