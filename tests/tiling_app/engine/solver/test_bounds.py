import random

import numpy as np
import pytest

from tests.tiling_app.engine.solver.helpers import ends, intervals_over
from tests.tiling_app.random_models import random_formula
from tiling_app.engine.formula_parser import parse_formula
from tiling_app.engine.program import Program
from tiling_app.engine.solver.expansion import LowerBounds
from tiling_app.engine.solver.idioms import Respelling

SHAPE = {"M": 97.0, "N": 30.0}


def test_bounds_enclose_every_computed_double_with_no_tolerance():
    rng = random.Random(1)
    for _ in range(500):
        formula = random_formula(rng, ["x", "y"], 4, risky=rng.random() < 0.3)
        intervals = intervals_over({"x": (1, 40), "y": (1, 40)}, SHAPE)
        bounds = Program([LowerBounds(intervals)(formula), *intervals[formula][:2]])
        sizes = np.arange(1.0, 41)
        (grid,) = Program([formula])(SHAPE | {"x": sizes[:, None], "y": sizes})
        for width in (0, 0, 1, 3, 20):
            x, y = rng.randint(1, 40 - width), rng.randint(1, 40 - width)
            tight, low, high = bounds(SHAPE | ends({"x": (x, x + width), "y": (y, y + width)}))
            values = np.broadcast_to(grid, (40, 40))[x - 1 : x + width, y - 1 : y + width]
            if np.isnan(values).any():
                assert np.isnan([tight, low, high]).all()
            assert not np.greater(
                [tight, low, values.max()], [values.min(), values.min(), high]
            ).any()


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("M / x * (x * y)", 97),
        ("ceil(M / x) * x", 97),
        ("N / x * max(1, x / 2)", 15),
        ("M / max(1, x) * (3 * x + 40)", 97 * 4),
        ("ceil(M / x) * if(y > 50, 3 * x, 2 * x)", 97 * 2),
        ("ceil(ceil(M / x) * ceil(N / y) / 2) * x * y", 97 * 15),
    ],
)
def test_sizes_that_cancel_cost_the_bound_nothing(text, least):
    box = {"x": (1, 40), "y": (1, 40)}
    intervals = intervals_over(box, SHAPE)
    formula = Respelling(intervals)(parse_formula(text))
    (bound,) = Program([LowerBounds(intervals)(formula)])(SHAPE | ends(box))
    assert bound == pytest.approx(least, rel=1e-13)


def test_a_remainder_is_bounded_by_its_corners_while_the_quotient_stays():
    intervals = intervals_over({"x": (1, 40), "y": (1, 40)}, SHAPE)
    bounds = Program(intervals[parse_formula("x % y")][:2])
    assert bounds(SHAPE | ends({"x": (35, 38), "y": (15, 16)})) == [3, 8]
    assert bounds(SHAPE | ends({"x": (29, 38), "y": (15, 16)})) == [0, 16]


def test_steps_that_underflow_are_not_rearranged():
    box = {"x": (3, 3), "y": (1, 1)}
    formula = parse_formula("1e-323 / x * x * 1e300")
    bound, value = Program([LowerBounds(intervals_over(box, SHAPE))(formula), formula])(
        ends(box) | {"x": 3}
    )
    assert bound == value
