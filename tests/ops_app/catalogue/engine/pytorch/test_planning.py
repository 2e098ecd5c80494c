import pytest

from ops_app.catalogue.engine.pytorch.binding import bind_named
from ops_app.catalogue.engine.pytorch.evaluation import BLANK
from ops_app.catalogue.engine.pytorch.inputs import TracedCall
from ops_app.catalogue.engine.pytorch.layer import Layer
from ops_app.catalogue.engine.pytorch.planning import Planner
from ops_app.catalogue.engine.pytorch.schemas import parse_schema
from ops_app.catalogue.engine.pytorch.walking import walk
from traces_app.engine.inputs import recorded_inputs

HALF, FLOAT, BF16, LONG = "DT_FLOAT16", "DT_FLOAT", "DT_BF16", "DT_INT64"


def ask(layer, name, chip="ascend910b", version=None, **dtypes):
    return Planner(layer, chip, version).ask(layer.find(name), dtypes)[0]


def asked(plan):
    return [(question.api, question.dtypes) for question in plan.questions]


def traced(name, types, *children, dims=None, values=()):
    inputs = recorded_inputs(types, dims or [[4, 4]] * len(types), values)
    return TracedCall(f"aten::{name}", inputs, children)


def picked(layer, *calls):
    return list(walk(Planner(layer, "ascend910b"), calls))


def test_the_result_has_the_dtype_that_the_source_gives_it(layer):
    assert asked(ask(layer, "torch.mul", input=HALF, other=BF16)) == [
        ("aclnnMul", {0: HALF, 1: BF16, 2: FLOAT})
    ]
    assert asked(ask(layer, "torch.tanh", self=LONG)) == [("aclnnTanh", {0: LONG, 1: FLOAT})]
    assert Planner(layer, None).ask(layer.find("torch.tanh"), {"weight": HALF}) == []


def test_a_cast_comes_before_the_api(layer):
    assert asked(ask(layer, "torch.cumsum", self="DT_BOOL")) == [
        ("aclnnCast", {0: "DT_BOOL", 1: LONG, 2: LONG}),
        ("aclnnInplaceCopy", {0: LONG, 1: "DT_BOOL"}),
        ("aclnnCumsumV2", {0: LONG, 2: LONG}),
    ]
    assert asked(ask(layer, "torch.cumsum", self=HALF)) == [("aclnnCumsumV2", {0: HALF, 2: HALF})]


def test_outcomes_without_an_api(layer):
    on_cpu = ask(layer, "torch.cumsum", self="DT_DOUBLE")
    assert (on_cpu.outcome, on_cpu.source.line) == ("cpu", 34)
    older = ask(layer, "torch.tanh", version="2.1", self=HALF)
    assert (older.outcome, older.kernels) == ("acl_op", ("Tanh",))
    assert ask(layer, "torch.histc").outcome == "cpu"
    assert ask(layer, "Tensor.view").outcome == ask(layer, "torch.reshape").outcome == "no_kernel"


def test_a_check_of_dtype_and_chip(layer):
    refused = ask(layer, "npu_blend", "ascend310p", x=FLOAT)
    assert (refused.outcome, str(refused.reason)) == (
        "refused",
        "torch_npu refuses it: x must be float16",
    )
    assert ask(layer, "npu_blend", "ascend310p", x=HALF).outcome == "api"
    assert ask(layer, "npu_blend", "ascend950", x=FLOAT).outcome == "api"


def test_an_unknown_condition_makes_questions_uncertain_unless_its_arms_agree(layer):
    fast, plain = ask(layer, "npu_blend", x=HALF).questions
    assert not fast.is_certain
    assert (plain.is_certain, plain.absent, plain.origins) == (False, (0,), {0: "bias", 1: "x"})
    assert [each.is_certain for each in ask(layer, "torch.matmul", self=HALF).questions] == [True]


def test_a_composite_and_an_overload_that_only_has_an_out_form(layer):
    assert asked(ask(layer, "F.linear", input=BF16)) == [
        ("aclnnMatmul", {0: BF16, 1: BF16, 2: BF16})
    ]
    assert ask(layer, "F.linear", input=BF16, weight=HALF).outcome == "unknown"
    assert asked(ask(layer, "Tensor.tanh_", self=HALF)) == [("aclnnTanh", {0: HALF, 1: HALF})]


def test_with_one_repository_a_fallback_is_unknown(checkouts):
    for checkout, missing in zip(checkouts, ("pytorch", "op-plugin"), strict=True):
        plan = ask(Layer([checkout]), "torch.histc")
        assert plan.outcome == "unknown"
        assert f"unless {missing} has it" in str(plan.reason)
    assert ask(Layer(checkouts[:1]), "Tensor.copy_").outcome == "unknown"


@pytest.mark.parametrize(
    ("other", "dims", "overload", "api"),
    [
        ("c10::Half", [4], "Tensor", "aclnnMul"),
        ("c10::Half", [], "Tensor", "aclnnMul"),
        ("double", [], "Tensor", "aclnnMuls"),
        ("Scalar", [], "Scalar", "aclnnMuls"),
    ],
)
def test_recorded_inputs_choose_the_overload_and_the_api(layer, other, dims, overload, api):
    (each,) = picked(layer, traced("mul", ["c10::Half", other], dims=[[4], dims]))
    (question,) = each.plan.questions
    assert (each.plan.overload, question.api, question.dtypes[2]) == (overload, api, HALF)


def test_the_walk_looks_into_composites_only(layer):
    insides = traced("histc", ["float", "Scalar", "Scalar", "Scalar"], traced("tanh", ["float"]))
    linear = traced(
        "linear",
        ["float", "float", ""],
        traced("t", ["float"]),
        traced("matmul", ["float"] * 2, insides),
    )
    no_change = traced("to", ["float", "Scalar", "Scalar", "Scalar", ""])
    found = picked(layer, TracedCall("model.py(3): forward", None, [linear, no_change]), insides)
    assert [(each.outermost.name, each.call.name, each.plan.outcome) for each in found] == [
        ("aten::linear", "aten::t", "no_kernel"),
        ("aten::linear", "aten::matmul", "api"),
        ("aten::to", "aten::to", "no_kernel"),
        ("aten::histc", "aten::histc", "cpu"),
    ]


def test_a_traced_cast_takes_its_dtype_from_the_recorded_value(layer):
    types = ["c10::BFloat16", "Scalar", "", "", "", "Scalar", ""]
    (each,) = picked(layer, traced("_to_copy", types, values=["", "5", "", "", "", "False", ""]))
    assert asked(each.plan)[0] == ("aclnnCast", {0: BF16, 1: HALF, 2: HALF})
    assert each.plan.questions[0].origins == {0: "self"}


def test_what_a_trace_does_not_settle(layer):
    bare, strange, backend, new = picked(
        layer,
        TracedCall("aten::tanh"),
        traced("tanh", ["float"] * 5),
        TracedCall("aten::cudnn_convolution"),
        TracedCall("aten::of_a_later_torch"),
    )
    assert asked(bare.plan) == [("aclnnTanh", {})]
    assert {each.plan.outcome for each in (strange, backend, new)} == {"unknown"}


def test_the_profilers_names_of_dtypes():
    names = ["long int", "long", "int", "short int", "unsigned char", "signed char", "bool"]
    names += ["long unsigned int", "c10::complex<float>", "c10::Float8_e4m3fn", "Widget"]
    assert [each.dtype and each.dtype[3:] for each in recorded_inputs(names)] == [
        *("INT64", "INT64", "INT32", "INT16", "UINT8", "INT8", "BOOL"),
        *("UINT64", "COMPLEX64", "FLOAT8_E4M3FN", None),
    ]


@pytest.mark.parametrize("default", ["4", "long"])
def test_a_default_dtype_is_a_dtype(default):
    schema = parse_schema(f"randint(int high, *, ScalarType? dtype={default}) -> Tensor")
    assert bind_named(schema, {})["dtype"] == "DT_INT64"


@pytest.mark.parametrize("declared", ["Tensor[]? rest=[]", "Tensor? rest={}", "Tensor? rest=None"])
def test_a_tensors_default_is_no_tensor(declared):
    schema = parse_schema(f"join(Tensor x, {declared}) -> Tensor")
    assert bind_named(schema, {"x": HALF})["rest"] == BLANK
