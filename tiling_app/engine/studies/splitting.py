"""How a sweep is cut into parts for workers to share."""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from tiling_app.engine.model import Model
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import solve_shapes

# Long beside what a job costs to send and store, short enough to keep workers evenly busy.
PART_SECONDS = 0.6
MAX_PARTS = 200


class Split(NamedTuple):
    parts: dict[int, Sequence[Sizes]]  # by the place of each one's first shape
    is_quick: bool  # whether all of it takes less than a part's time


def seconds_per_shape(
    model: Model, shapes: Sequence[Sizes], limits: Mapping[str, int], time_limit: float
) -> float:
    """From a trial of three, as one model takes a millisecond and another a minute."""
    trial = [shapes[len(shapes) * quarter // 4] for quarter in (1, 2, 3)]
    points = solve_shapes(model, trial, limits, min(time_limit, PART_SECONDS))
    return median(point.seconds for point in points)


def split(shapes: Sequence[Sizes], seconds_each: float) -> Split:
    worth = len(shapes) * seconds_each / PART_SECONDS
    step = math.ceil(len(shapes) / min(max(1, math.ceil(worth)), MAX_PARTS))
    parts = {first: shapes[first : first + step] for first in range(0, len(shapes), step)}
    return Split(parts, worth < 1)
