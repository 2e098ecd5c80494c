import pytest

from dashboard.files.problems import InputError
from rules_app.advisor.engine.findings import count_blocks
from rules_app.engine.dataflow.loading import built_in_rules, checked
from rules_app.engine.dataflow.rules import DataflowRule, Form
from tests.rules_app.advisor.programs import Program
from tests.support.limits import refusal

COSINE = "y = cos(x)"


def assert_refused(cause, *forms):
    with pytest.raises(InputError, match=cause):
        checked([DataflowRule("ours", forms=forms)])


@refusal("Rules", "Forms in a file of dataflow rules")
def test_forms():
    assert_refused("more than 500 forms", *[Form(COSINE)] * 501)


@refusal("Rules", "One field of a form")
def test_a_field():
    assert_refused("4,000 characters", Form(COSINE, replace="y" * 4001))
    assert_refused("40 deep", Form("y = " + "-" * 41 + "x"))
    assert_refused("40 deep", Form("y = " + "-" * 3990 + "x"))


@refusal("Rules", "A pattern")
def test_a_pattern():
    assert_refused("1 to 20", Form("\n".join(f"x{n + 1} = cos(x{n})" for n in range(21))))
    assert_refused("64 alternatives", Form("y = " + " or ".join(["cos(x)"] * 65)))
    assert_refused("6 tensors", Form("y = " + " * ".join("x" * 7)))


@refusal("Rules", "A form with its names written out")
def test_names_that_multiply():
    doubling = "\n".join(f"x{n + 1} = maximum(x{n}, x{n})" for n in range(20))
    assert_refused(f"{50_000:,} terms", Form(doubling))
    let = {f"a{n + 1}": f"a{n} + a{n}" for n in range(30)}
    assert_refused(f"{5000:,} terms", Form(COSINE, let=let))


@refusal("Rules", "Calls from a block's first to its last")
def test_the_span_of_a_block():
    program = Program()
    for between in (63, 64):
        activated = program.tensor().call("silu")
        for _ in range(between):
            program.tensor().call("cos")
        activated * program.tensor()
    assert count_blocks(program.recorded(), built_in_rules()) == {"torch_npu.npu_swiglu": 1}
