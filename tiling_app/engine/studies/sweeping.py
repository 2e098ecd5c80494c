"""Solves the shapes of a sweep."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.parallel import in_processes
from dashboard.phrases import join
from dashboard.progress import Progress, no_progress
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT
from tiling_app.engine.model import Model
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.grains import problem_keys
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Point

SECONDS_ALONE = 0.05  # a sweep that ends sooner would gain nothing from more processes
CHUNKS_PER_PROCESS = 32  # each costs a message, and more of them share the work more evenly


def solve_shapes(
    model: Model,
    shapes: Sequence[Sizes],
    limits: Mapping[str, int],
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
    processes: int = 1,
) -> list[Point]:
    """Shapes that the model cannot tell apart are solved once."""
    keys = problem_keys(model, shapes)
    different = dict(zip(keys, shapes, strict=True))
    pending = list(different.values())
    solved: list[Point] = []

    def report(done: float = 0, total: float = 0, note: str = "") -> None:
        progress(len(solved) * len(shapes) // len(pending), len(shapes))

    started = time.perf_counter()
    for shape in pending:
        solved.append(solve_shape(model, shape, limits, time_limit, report))
        if processes > 1 and time.perf_counter() - started > SECONDS_ALONE:
            break
    if rest := pending[len(solved) :]:
        job = partial(solve_shape, model, limits=limits, time_limit=time_limit)
        chunk = math.ceil(len(rest) / (processes * CHUNKS_PER_PROCESS))
        for point in in_processes(job, rest, min(processes, len(rest)), chunk):
            solved.append(point)
            report()

    points = dict(zip(different, solved, strict=True))
    return [
        point if point.shape == shape else replace(point, shape=shape, seconds=0.0)
        for shape, point in zip(shapes, map(points.__getitem__, keys), strict=True)
    ]


def solve_shape(
    model: Model,
    shape: Sizes,
    limits: Mapping[str, int],
    time_limit: float,
    progress: Progress = no_progress,
) -> Point:
    """An error becomes a point with its cause, so that one shape cannot fail the sweep."""
    sizes = dict(zip(model.shape_names, shape, strict=True))
    started = time.perf_counter()
    try:
        best = solve(model, sizes, limits, time_limit=time_limit, progress=progress)
    except InputError as error:
        return Point(shape, "error", problem=error.phrase, seconds=time.perf_counter() - started)
    causes = [obstacle.message for obstacle in best.obstacles]
    return Point(
        shape,
        best.status,
        tuple(best.tiling.values()),
        best.cost,
        best.lower_bound,
        best.bottleneck,
        join("; ", causes) if causes else "",
        best.solve_seconds,
    )
