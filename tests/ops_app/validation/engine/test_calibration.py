import json
import os
import runpy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from ops_app.validation.engine.cases import Case, Output, Tolerance
from ops_app.validation.engine.external.functions import FunctionCandidate
from ops_app.validation.engine.first_try import parse_input
from ops_app.validation.engine.kernels.base import Kernel
from ops_app.validation.engine.runner import run_case
from tests.ops_app.validation.engine import known_kernels

SEEDS = 2
# For each operator: its inputs, its right kernels and its wrong ones.
OPERATORS = {
    "top_k": (
        "24x200:{}",
        "later_ties_first",
        "tail_ignored indices_from_one last_row_stale_indices",
    ),
    "quantise": ("16x256:{}", "by_reciprocal in_input_dtype", "truncated to_128 one_stale"),
    "embedding_bag": ("300x32:{} 16x40:int64:0..299", "serial", "last_id_dropped ids_in_a_byte"),
    "cross_entropy": ("24x200:{}:-4..4 24:int64:0..199", "exp2", "smoothed padding_counted"),
    "route": (
        "256x32:{}:-1..1 32x16:{}:-1..1",
        "in_float32 rounded_scores",
        "last_expert_forgotten experts_sorted",
    ),
    "fake_quantise": ("32x128:{}", "by_magic_number", "ties_away floored not_at_all"),
}
KERNELS = [
    (op, kernel, dtype, kernel in right.split())
    for op, (_, right, wrong) in OPERATORS.items()
    for kernel in f"{right} {wrong}".split()
    for dtype in ("float32", "float16", "bfloat16")
    if (kernel, dtype) != ("ties_away", "float32")  # float32 inputs hold no ties
]


class Formula(Kernel):
    """As a user's function, but called in this process."""

    is_definition = False


@dataclass
class InProcess:
    function: object

    def call(self, case, inputs):
        with np.errstate(all="ignore"):
            outputs = self.function(*inputs)
        return outputs if isinstance(outputs, tuple) else [outputs], 0.0


def judge(reference, candidate, inputs, **fields):
    case = Case("case", "op", tuple(map(parse_input, inputs.split())), **fields)
    return run_case(case, Formula(reference), FunctionCandidate("", lambda _: InProcess(candidate)))


def in_input_dtype(function):
    """NumPy lets bfloat16 turn into float32, where PyTorch would keep it."""

    def formula(x, y=None):
        outputs = function(x) if y is None else function(x, y)
        first, *rest = outputs if isinstance(outputs, tuple) else [outputs]
        return first if first.dtype.kind == "i" else first.astype(x.dtype), *rest

    return formula


@pytest.mark.parametrize(("op", "kernel", "dtype", "is_right"), KERNELS)
def test_right_kernels_pass_and_wrong_ones_fail(op, kernel, dtype, is_right):
    reference = in_input_dtype(getattr(known_kernels, op))
    candidate = getattr(known_kernels, f"{op}_{kernel}")
    for seed in range(SEEDS):
        result = judge(reference, candidate, OPERATORS[op][0].replace("{}", dtype), seed=seed)
        assert result.status == ("passed" if is_right else "failed"), (
            seed,
            result.explain(),
        )
        assert {each.standard for each in result.outputs} == {"calibrated"}


def test_a_failure_shows_the_allowed_error_beside_the_real_one():
    def spoilt(x):
        y = x * 2
        y[3] += 0.5
        return y

    [output] = judge(lambda x: x * 2, spoilt, "64:float16").outputs
    worst = output.diagnosis.worst[0]
    assert (worst.index, worst.distance) == ([3], pytest.approx(0.5, abs=0.01))
    assert 0 < worst.allowed < 0.03
    assert f"where {worst.allowed:.3g} is allowed" in str(output.summary)


def test_a_large_case_needs_few_calls_and_still_finds_one_wrong_element():
    calls = []

    def product(a, b):
        calls.append(a.dtype.name)
        return a @ b

    def blocked(a, b):
        return a[:, :32] @ b[:32] + a[:, 32:] @ b[32:]

    inputs = "800x64:float32 64x700:float32"
    assert judge(product, blocked, inputs).status == "passed"
    assert len(calls) == 7
    spoilt = judge(
        product, lambda a, b: a @ b + np.float32(0.02) * (a @ b == (a @ b).max()), inputs
    )
    assert spoilt.outputs[0].diagnosis.wrong == 1


def test_a_reference_that_takes_only_its_own_dtype_is_judged_by_scale():
    def strict(x):
        if x.dtype != np.float16:
            raise TypeError
        return x * 3

    [output] = judge(strict, strict, "64:float16").outputs
    assert (output.standard, output.status) == ("scaled", "passed")


def test_comparisons_and_integer_arithmetic_are_exact():
    never = judge(lambda x: x == 1, lambda x: x == 3, "512:float16:0..1")
    assert (never.status, never.outputs[0].standard) == ("failed", "binary")
    assert judge(lambda x: x * 2, lambda x: x * 2 + (x > 1), "64:int32").status == "failed"


def test_a_cases_own_tolerance_and_a_named_standard_keep_their_meaning():
    functions = (lambda x: x * 1, lambda x: x * np.float32(1.005), "512:float32")
    loose = (Output("float32", (512,), tolerance=Tolerance(0.01, 0)),)
    assert judge(*functions).status == "failed"
    assert judge(*functions, outputs=loose).outputs[0].standard == "close"
    assert judge(*functions, outputs=loose).status == "passed"
    assert judge(*functions, standard="cosine").status == "passed"


def test_it_says_how_much_of_a_golden_is_not_finite():
    [output] = judge(lambda x: np.sqrt(x), np.sqrt, "1000:float32:-1..1").outputs
    assert output.status == "passed"
    assert 400 < output.non_finite < 600
    assert "NaN or infinite" in str(output.caveat)


@pytest.mark.slow
def test_no_mistake_on_kernels_written_elsewhere(torch_python, capsys):
    folder = Path(os.environ.get("OPATLAS_SHARED", ""), "verdicts")
    if not (folder / "cases.json").is_file():
        pytest.skip("outside data: OPATLAS_SHARED has no verdicts folder")
    benchmark = runpy.run_path(str(Path(__file__).parents[4] / "benchmarks" / "verdicts.py"))
    benchmark["accuracy"](folder, str(torch_python), 1)
    right = sum(pair["right"] for pair in json.loads((folder / "cases.json").read_text()))
    printed = capsys.readouterr().out
    assert "Mistake" not in printed
    assert f"('right', 'passed'): {right}" in printed
