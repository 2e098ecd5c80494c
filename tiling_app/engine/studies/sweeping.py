"""Solves the shapes of a sweep."""

import time
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import join
from dashboard.progress import Progress, no_progress
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT
from tiling_app.engine.model import Model
from tiling_app.engine.solver import solve
from tiling_app.engine.studies.grains import problem_keys
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Point


def solve_shapes(
    model: Model,
    shapes: Sequence[Sizes],
    limits: Mapping[str, int],
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
) -> list[Point]:
    points: list[Point] = []
    known: dict[Sizes, Point] = {}

    def report(done: float, total: float, note: str = "") -> None:
        progress(len(points), len(shapes))

    for shape, key in zip(shapes, problem_keys(model, shapes), strict=True):
        if key in known:
            points.append(replace(known[key], shape=shape, seconds=0.0))
        else:
            known[key] = solve_shape(model, shape, limits, time_limit, report)
            points.append(known[key])
    return points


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
