import math
import pickle
import random

import pytest
from msgspec.structs import replace

from dashboard.files.problems import InputError
from tests.tiling_app.random_models import random_problem
from tests.tiling_app.small_models import COPY, model_of
from tiling_app.engine.expressions import symbol
from tiling_app.engine.formula_parser import parse_formula
from tiling_app.engine.formula_printer import Formulas, number_text
from tiling_app.engine.program import Program
from tiling_app.engine.yaml_writer import write_yaml


def value(text):
    return float(Program([parse_formula(text)])({"x": 7})[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CeilDiv(x, 2)", 4),
        ("1 + 2 * x - 3 - 4", 8),
        ("x / 2 / 2", 1.75),
        ("x // 2 + x % 4", 6),
        ("-x ^ 2", -49),
        ("2 ** 3 ** 2", 512),
        ("2 ^ -1 * 4", 2),
        ("mod(-x, 4)", 1),
        ("Max(1, x, 3) × min(x, 2)", 14),
        ("align(x, 4) + ceil(0.1) + floor(-0.1)", 8),
        ("log(8, 2) + sqrt(abs(-16))", 7),
        ("0.1f", 0.10000000149011612),
        ("1e3 + .5", 1000.5),
    ],
)
def test_values(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "text", ["min(1 / (x - 7), 5)", "1 / (1 / 0)", "log(0) ^ 0", "x % 0", "min(10 ^ 400, 1)"]
)
def test_a_step_with_no_value_is_never_hidden(text):
    assert math.isnan(value(text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found the end"),
        ("2 x", "expected an operator, but found 'x'"),
        ("(1 + 2", r"expected '\)'"),
        ("ceil(1, 2)", "wrong number of arguments: 2"),
        ("__import__('os')", "is not a function"),
        ("x.real", "expected an operator"),
        pytest.param("-" * 5000 + "1", "nested", id="signs"),
    ],
)
def test_bad_formulas(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize("text", ["16", "0.05624f", "0.1", "6.2712e-05f", "1e+300", "-2.5"])
def test_numbers_print_as_typed(text):
    assert number_text(parse_formula(text).value) == text


def test_models_come_back_from_yaml_bit_for_bit():
    rng = random.Random(5)
    for _ in range(100):
        model, *_ = random_problem(rng, risky=True)
        assert replace(model_of(write_yaml(model)), terms={}) == model


def test_shared_pieces_are_named():
    shared = "ceil(rows / block) * ceil(columns / slice)"
    model = model_of(COPY)
    model = replace(model, pipes={"A": parse_formula(f"{shared} * 3"), "B": parse_formula(shared)})
    formulas = Formulas(model)
    assert formulas.terms == {
        "blocks": "ceil(rows / block)",
        "t1": "blocks * ceil(columns / slice)",
    }
    assert [formulas.text(pipe) for pipe in model.pipes.values()] == ["t1 * 3", "t1"]


def test_a_deep_graph_with_a_huge_tree_stays_short():
    formula = symbol("block")
    for _ in range(1200):
        formula = formula * 0.25 + formula / 2
    model = replace(model_of(COPY), pipes={"A": formula})
    assert model_of(write_yaml(model)).pipes["A"] is formula


def test_a_model_survives_pickling():
    model = model_of(COPY)
    assert pickle.loads(pickle.dumps(model)) == model
