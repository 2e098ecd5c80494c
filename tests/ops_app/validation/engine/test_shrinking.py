import pytest

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine import shrinking
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.results import CaseResult, OutputResult
from ops_app.validation.engine.shrinking import shrink


def shrunk(shapes, accepts, fails, **fields):
    """Its one output has the shape of the first input."""

    def check(case):
        given = [each.shape for each in case.inputs]
        status = "error" if not accepts(*given) else "failed" if fails(*given) else "passed"
        output = OutputResult(0, status, say(""), "float32", given[0])
        return CaseResult(case.name, case.op, status, outputs=[output])

    inputs = tuple(Input("float32", shape) for shape in shapes)
    case = Case("big", "op", inputs, (Output("float32", shapes[0]),), **fields)
    return shrink(case, "small", check)


def always(*shapes):
    return True


def multiplies(a, b):
    return a[1] == b[0]


@pytest.mark.parametrize(
    ("shapes", "accepts", "fails", "expected"),
    [
        ([(64, 1000)], always, lambda x: x[1] > 128 and x[1] % 16, [(1, 129)]),
        ([(4096, 3)], always, lambda x: x[0] >= 777, [(777, 1)]),
        ([(512, 512), (512, 512)], multiplies, lambda a, b: b[1] > 40, [(1, 1), (1, 41)]),
        ([(8, 4096)], lambda x: x[1] % 256 == 0, lambda x: x[0] > 2, [(3, 256)]),
        ([(9, 200), (9, 100)], lambda x, y: x == (y[0], 2 * y[1]), always, [(1, 2), (1, 1)]),
    ],
)
def test_the_smallest_failing_shapes_are_found(shapes, accepts, fails, expected):
    case = shrunk(shapes, accepts, fails).case
    assert [each.shape for each in case.inputs] == expected
    assert (case.name, case.outputs) == ("small", (Output("float32", expected[0]),))


def test_an_attribute_that_repeats_a_shape_follows_it():
    attributes = {"normalized_shape": [64], "axes": [64]}
    case = shrunk([(8, 64)], always, lambda x: x[1] > 4, attributes=attributes).case
    assert case.attributes == {"normalized_shape": [5], "axes": [64]}


def test_a_case_that_passes_or_is_already_least_is_refused():
    with pytest.raises(InputError, match="does not fail on new inputs"):
        shrunk([(8,)], always, lambda x: False)
    with pytest.raises(InputError, match="fails on no smaller shapes"):
        shrunk([(8,)], always, lambda x: x == (8,))


def test_the_best_so_far_is_kept_when_the_trials_run_out(monkeypatch):
    monkeypatch.setattr(shrinking, "MAX_TRIALS", 3)
    found = shrunk([(100, 50)], always, lambda x: x[1] > 40)
    assert (found.case.inputs[0].shape, found.trials) == ((1, 50), 3)
