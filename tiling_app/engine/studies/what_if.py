"""The best tiling, and beside it the best with each buffer larger and on each other chip."""

from collections.abc import Mapping, Sequence

import msgspec

from dashboard.files.problems import InputError
from dashboard.progress import Progress, no_progress
from tiling_app.engine.chips import Chip
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, MAX_CAPACITY, limits_for
from tiling_app.engine.model import Model
from tiling_app.engine.solution import Solution
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.answers import GROWTHS, Explanation, Trial

ALTERNATIVES = 8
SECONDS_FOR_ALL_TRIALS = 15.0


def explain(
    model: Model,
    shape: Mapping[str, int],
    limits: dict[str, int],
    chips: Sequence[Chip] = (),
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
) -> Explanation:
    """An axis that `shape` leaves to its default, such as the core count, follows each chip."""
    best = solve(
        model, shape, limits, alternatives=ALTERNATIVES, time_limit=time_limit, progress=progress
    )
    count = len(model.buffers) * len(GROWTHS) + len(chips)
    trials = _Trials(model, shape, best, count, time_limit, progress)
    return Explanation(
        best,
        {name: trials.grow(name) for name in model.buffers},
        {chip.name: trials.move_to(chip) for chip in chips},
    )


class _Trials:
    def __init__(
        self,
        model: Model,
        shape: Mapping[str, int],
        best: Solution,
        count: int,
        time_limit: float,
        progress: Progress,
    ) -> None:
        self.model = model
        self.shape = shape
        self.best = msgspec.structs.replace(best, alternatives=())
        self.count = count
        self.time_limit = min(time_limit, SECONDS_FOR_ALL_TRIALS / max(count, 1))
        self.progress = progress
        self.known = {frozenset(best.limits.items()): Trial(best.limits, self.best)}

    def grow(self, buffer: str) -> tuple[Trial, ...]:
        limits = self.best.limits
        sizes = (min(round(limits[buffer] * growth), MAX_CAPACITY) for growth in GROWTHS)
        return tuple(self.under(limits | {buffer: size}, buffer) for size in sizes)

    def move_to(self, chip: Chip) -> Trial:
        try:
            return self.under(limits_for(self.model, chip), chip.name)
        except InputError as error:
            return Trial({}, problem=error.phrase)

    def under(self, limits: dict[str, int], note: str) -> Trial:
        def report(done: float, total: float, note: str = note) -> None:
            self.progress(len(self.known), self.count + 1, note)

        key = frozenset(limits.items())
        if key not in self.known:
            try:
                solution = solve(
                    self.model, self.shape, limits, time_limit=self.time_limit, progress=report
                )
                self.known[key] = Trial(limits, solution)
            except InputError as error:
                self.known[key] = Trial(limits, problem=error.phrase)
        return self.known[key]
