"""What tilings cost at the shapes of a sweep, for many pairs of them at once."""

import numpy as np
from numpy.typing import ArrayLike

from tiling_app.engine.grids import Grid, evaluate_grid
from tiling_app.engine.studies.sweep import Swept

PAIRS_AT_ONCE = 2**15  # few enough to stay in the CPU's cache


def evaluate_pairs(swept: Swept, tilings: ArrayLike, shapes: ArrayLike) -> Grid:
    """The last dimension of each array holds the sizes. The other dimensions broadcast."""
    names = (*swept.model.searched_names, *swept.model.shape_names)
    sizes = (*np.moveaxis(np.asarray(tilings), -1, 0), *np.moveaxis(np.asarray(shapes), -1, 0))
    return evaluate_grid(swept.model, dict(zip(names, sizes, strict=True)), swept.limits)
