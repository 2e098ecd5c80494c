"""The best tiling, and beside it the best with each buffer larger and on each other chip."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.progress import Progress, no_progress
from tiling_app.engine.chips import Chip
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, MAX_CAPACITY, limits_for
from tiling_app.engine.model import Model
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
    seconds = min(time_limit, SECONDS_FOR_ALL_TRIALS / max(count, 1))
    known = {frozenset(limits.items()): Trial(limits, replace(best, alternatives=()))}

    def under(other: dict[str, int], subject: str) -> Trial:
        def report(done: float, total: float, note: str = "") -> None:
            progress(len(known), count + 1, subject)

        if (key := frozenset(other.items())) not in known:
            try:
                solution = solve(model, shape, other, time_limit=seconds, progress=report)
                known[key] = Trial(other, solution)
            except InputError as error:
                known[key] = Trial(other, problem=error.phrase)
        return known[key]

    def grown(buffer: str) -> tuple[Trial, ...]:
        sizes = (min(round(limits[buffer] * growth), MAX_CAPACITY) for growth in GROWTHS)
        return tuple(under(limits | {buffer: size}, buffer) for size in sizes)

    def on(chip: Chip) -> Trial:
        try:
            return under(limits_for(model, chip), chip.name)
        except InputError as error:
            return Trial({}, problem=error.phrase)

    larger = {name: grown(name) for name in model.buffers}
    return Explanation(best, larger, {chip.name: on(chip) for chip in chips})
