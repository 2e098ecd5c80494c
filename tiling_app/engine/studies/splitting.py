"""How a sweep is cut into parts for workers to share."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

from tiling_app.engine.model import Model
from tiling_app.engine.studies.answers import Split
from tiling_app.engine.studies.grains import problem_keys
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweeping import solve_shape

# Much longer than a job's overhead, yet short enough to keep the workers evenly busy.
PART_SECONDS = 0.6
MAX_PARTS = 200


def seconds_per_shape(
    model: Model, shapes: Sequence[Sizes], limits: Mapping[str, int], time_limit: float
) -> float:
    """Estimated by solving three, as one model takes a millisecond and another a minute."""
    different = list(dict(zip(problem_keys(model, shapes), shapes, strict=True)).values())
    trial = {different[len(different) * quarter // 4] for quarter in (1, 2, 3)}
    points = (solve_shape(model, shape, limits, min(time_limit, PART_SECONDS)) for shape in trial)
    return median(point.seconds for point in points) * len(different) / len(shapes)


def split(shapes: Sequence[Sizes], seconds_each: float) -> Split:
    worth = len(shapes) * seconds_each / PART_SECONDS
    step = math.ceil(len(shapes) / min(max(1, math.ceil(worth)), MAX_PARTS))
    parts = {first: shapes[first : first + step] for first in range(0, len(shapes), step)}
    return Split(parts, worth < 1)
