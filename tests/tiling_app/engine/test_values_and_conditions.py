import math

import numpy as np
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.small_models import model_of
from tiling_app.engine.arithmetic import values_of
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.formula_parser import parse_formula
from tiling_app.engine.grids import evaluate_grid
from tiling_app.engine.program import Program
from tiling_app.engine.ranges import search_ranges
from tiling_app.engine.solver import solve
from tiling_app.engine.yaml_writer import write_yaml


def with_tiles(tiles, cost="a"):
    return model_of(f"shape: [N]\ntiles: {{{tiles}}}\npipes:\n  P: {cost}")


@pytest.mark.parametrize(
    ("options", "n", "sizes"),
    [
        ("values: [48, 2, 7]", 1, [2, 7, 48]),
        ("values: [2, 7, 48], within: N", 1, [2]),
        ("values: [2, 7, 48], within: N", 7, [2, 7]),
        ("values: [2, 7, 48], within: N", 500, [2, 7, 48]),
        ("values: powers of two, within: N", 8, [1, 2, 4, 8]),
        ("values: powers of two, within: N, align: 16", 1, [16]),
        ("values: Powers of Two, within: N, align: 16", 33, [16, 32, 64]),
    ],
)
def test_values_end_at_the_first_that_reaches_the_bound(options, n, sizes):
    model = with_tiles(f"a: {{{options}}}")
    assert list(search_ranges(model, {"N": n})["a"]) == sizes
    every = np.arange(1, 200)
    assert every[evaluate_grid(model, {"N": n, "a": every}, {}).feasible].tolist() == sizes
    assert [a for a in range(1, 70) if not evaluate(model, {"N": n}, {}, {"a": a}).broken] == sizes
    assert model_of(write_yaml(model)).searched == model.searched


@pytest.mark.parametrize("values", ["powers of two", "[8, 64]"])
def test_a_child_may_be_as_large_as_its_parent(values):
    model = with_tiles(f"p: {{values: {values}, within: N}}, a: {{within: p}}", "1 / a")
    assert solve(model, {"N": 33}, {}).tiling == {"p": 64, "a": 64}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("values: []", "a list of 1 to 256 sizes"),
        (f"values: {list(range(1, 258))}", "a list of 1 to 256 sizes"),
        ("values: even, max: 9", "or 'powers of two'"),
        ("values: [0]", "whole number from 1"),
        ("values: [16, 24], align: 16", "multiples of 16"),
        ("values: powers of two, align: 3, max: 9", "multiples of 3"),
        ("values: powers of two", "needs a max"),
    ],
)
def test_bad_values(options, cause):
    with pytest.raises(InputError, match=cause):
        with_tiles(f"a: {{{options}}}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 1 == 2", 1),
        ("(2 > 1) + (2 >= 2) + (2 < 2) + (2 <= 1) + (1 != 2)", 3),
        ("if(3 % 2 > 0, 5, 1 / 0)", 5),
        ("if(0, log(0), 7)", 7),
        ("if(1, 1 / 0, 7)", math.nan),
        ("if(1 / 0 > 1, 5, 5)", math.nan),
    ],
)
def test_comparisons_and_if(text, expected):
    formulas = (parse_formula(text),)
    np.testing.assert_equal([*values_of(formulas, {}), *Program(formulas)({})], [expected] * 2)


def test_comparisons_do_not_chain():
    with pytest.raises(InputError, match="write a < b < c as"):
        parse_formula("1 < 2 < 3")


def test_comparisons_come_back_from_yaml():
    text = "tiles: {a: {max: 9}}\nconstraints: [(a > 2) >= 1]\npipes: {P: (a < 3) == (a != 5)}"
    model = model_of(text)
    assert model_of(write_yaml(model)) == model
