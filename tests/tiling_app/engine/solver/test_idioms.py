import numpy as np
import pytest

from tests.tiling_app.engine.solver.helpers import intervals_over
from tiling_app.engine.formula_parser import parse_formula
from tiling_app.engine.program import Program
from tiling_app.engine.solver.idioms import Respelling

SHAPE = {"M": 97.0}


def respelled(text, most=60):
    return Respelling(intervals_over({"n": (1, most), "t": (1, most)}, SHAPE))(parse_formula(text))


@pytest.mark.parametrize(
    ("text", "plainer"),
    [
        ("n - n // t * t", "n % t"),
        ("2 * M - 4 * t * (2 * M // (4 * t))", "2 * M % (4 * t)"),
        ("n - (ceil(n / t) - 1) * t", "(n - 1) % t + 1"),
        ("n + t - t * ((n + t - 1) // t)", "(n - 1) % t + 1"),
        ("align(M, t) - M", "max(t - ((M - 1) % t + 1), 0)"),
        ("(n - 1 + t) // t", "ceil(n / t)"),
        ("n // t + min(n - n // t * t, 1)", "ceil(n / t)"),
        ("min(1, n % t) + n // t", "ceil(n / t)"),
        ("(M - 1) // t + 1", "ceil((M - 1 + 1) / t)"),
        ("n // t * t + n % t", "n"),
        ("(ceil(n / t) - 1) * t + (n - (ceil(n / t) - 1) * t)", "n"),
    ],
)
def test_an_idiom_is_respelled_with_the_same_values(text, plainer):
    assert respelled(text) is parse_formula(plainer)
    sizes = np.arange(1.0, 61)
    program = Program([parse_formula(text), respelled(text)])
    assert np.equal(*program(SHAPE | {"n": sizes[:, None], "t": sizes})).all()


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("n - n // t * n", 60),
        ("(n + t - 2) // t", 60),
        ("(n / 2 + t - 1) // t", 60),
        ("n - n // (0.1 * t) * (0.1 * t)", 60),
        ("n - n // (t - 9) * (t - 9)", 60),
        ("n * n - n * n // t * t", 2**40),
    ],
)
def test_what_might_differ_is_left_as_written(text, most):
    assert respelled(text, most) is parse_formula(text)
