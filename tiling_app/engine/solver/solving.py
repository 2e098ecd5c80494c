"""From a user's question to a solution."""

import math
from collections.abc import Mapping

from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from tiling_app.engine import inputs
from tiling_app.engine.evaluation import measure
from tiling_app.engine.model import Model
from tiling_app.engine.solution import Solution
from tiling_app.engine.solver.kernel.loading import compiled_search
from tiling_app.engine.solver.obstacles import find_obstacles
from tiling_app.engine.solver.search import Clock, search


def solve(
    model: Model,
    shape: Mapping[str, int],
    limits: Mapping[str, int],
    *,
    alternatives: int = 0,
    time_limit: float = inputs.DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
    is_one_off: bool = False,
) -> Solution:
    """`time_limit` is in seconds.

    What depends only on the model is kept between calls. `is_one_off` says that no call will
    follow, so that less is prepared. The answer is the same.
    """
    inputs.check_effort(time_limit, alternatives)
    compiled_search()  # a first run compiles it, which is not part of the time limit
    clock = Clock(time_limit, progress)
    inputs.check_limits(model, limits)
    shape = inputs.complete_shape(model, shape, limits)
    progress(0, time_limit)
    outcome = search(model, shape, limits, 1, clock, is_one_off)

    if not outcome.tilings:
        if not outcome.is_proven:
            raise InputError(
                say(
                    "after {seconds:.1f} seconds, no feasible tiling was found, nor proof that "
                    "there is none: allow more time, or narrow the sizes",
                    seconds=clock.elapsed,
                )
            )
        obstacles = tuple(find_obstacles(model, shape, limits, clock))
        return Solution(
            status="infeasible",
            obstacles=obstacles,
            shape=shape,
            limits=dict(limits),
            solve_seconds=clock.elapsed,
        )

    best = measure(model, shape, outcome.tilings[0])
    others = []
    if alternatives and outcome.is_proven:  # searched for apart, so that they never delay the proof
        tilings = search(model, shape, limits, 1 + alternatives, clock, is_one_off).tilings
        others = [measure(model, shape, tiling) for tiling in tilings if tiling != best.tiling]
    bound = best.cost if outcome.is_proven else outcome.lower_bound
    is_bounded = math.isfinite(bound)
    return Solution(
        status="optimal" if outcome.is_proven else "feasible",
        cost=best.cost,
        lower_bound=bound if is_bounded else None,
        gap=(best.cost - bound) / (abs(best.cost) or 1) if is_bounded else None,
        tiling=best.tiling,
        pipes=best.pipes,
        bottleneck=best.bottleneck,
        usage=best.usage,
        alternatives=tuple(others[:alternatives]),
        shape=shape,
        limits=dict(limits),
        solve_seconds=clock.elapsed,
    )
