"""A sweep as a sorted table of runs, which is how exported code stores it."""

from typing import NamedTuple

from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.sweep import Swept


class Run(NamedTuple):
    """Evenly spaced sizes of the main axis that were all swept, and that take one tiling."""

    others: Sizes
    first: int
    last: int
    step: int
    tiling: int  # its index in the sweep's tilings


def runs_of(swept: Swept) -> list[Run]:
    keys = {tiling: key for key, tiling in enumerate(swept.tilings)}
    runs: list[Run] = []
    for others, curve in swept.curves.items():
        for point in filter(lambda point: point.tiling, curve):
            size, key = point.shape[swept.main], keys[point.tiling]
            run = runs[-1] if runs else None
            if run and (run.others, run.tiling) == (others, key):
                step = size - run.last
                if run.first == run.last or step == run.step:
                    runs[-1] = Run(others, run.first, size, step, key)
                    continue
            runs.append(Run(others, size, size, 1, key))
    return runs
