import shutil

import pytest

from dashboard.dtypes import find_dtype
from dashboard.files.problems import InputError
from ops_app.catalogue.engine.catalogue import Catalogue
from ops_app.catalogue.engine.checkouts import find_checkouts
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layer_diff import diff_layers
from ops_app.catalogue.engine.layer_lint import lint_layers
from ops_app.catalogue.engine.layers import Layers, Part
from ops_app.catalogue.engine.pytorch.inputs import Input, TracedCall
from ops_app.catalogue.engine.pytorch.walking import walk
from ops_app.catalogue.engine.reading import Opened
from ops_app.catalogue.engine.trees import read_tree
from tests.ops_app.catalogue.checkout import (
    API,
    CALLS,
    DOC,
    FUNCTIONS,
    STARTER_FOLDER,
    WITHOUT_FLOAT64,
    WRAPPER,
    edit,
)

CALL, NAME = "torch_npu.npu_scaled_softsign", "aclnnScaledSoftsign"
LAUNCH = "    EXEC_NPU_CMD(aclnnScaledSoftsign, x, bias, scale, y);"


def layers_in(*roots):
    trees = [read_tree(Opened(root, root)) for root in roots]
    catalogue = Catalogue(each for tree in trees for each in tree.definitions)
    parts = [Part("", each) for root in roots for each in find_checkouts(root)]
    return Layers(catalogue.get, lambda: parts)


@pytest.fixture(scope="module")
def kit():
    return layers_in(STARTER_FOLDER)


def ask(layers, name, chip, **dtypes):
    layers = layers if isinstance(layers, Layers) else layers_in(layers)
    return Judge(layers).answer(name, chip, {key: find_dtype(d) for key, d in dtypes.items()})


def short(answer):
    return answer.verdict, answer.accepts, answer.runs_on


@pytest.mark.parametrize(
    ("name", "chip", "dtypes", "expected"),
    [
        (NAME, "310p", {"x": "fp16"}, ("yes", True, "ai_core")),
        (NAME, "310p", {"x": "bf16"}, ("no", False, None)),
        (NAME, "910b", {"self": "float64"}, ("yes", True, "ai_cpu")),
        (NAME, "910b", {"x": "fp16", "biasOptional": "fp32"}, ("no", False, None)),
        (NAME, "310b", {"x": "fp16"}, ("unknown", True, "ai_core")),  # the doc rules it out
        (NAME, "950", {"x": "fp16"}, ("unknown", True, "ai_core")),  # only the check speaks of it
        (NAME, "mc62", {"x": "fp16"}, ("unknown", None, None)),
        (f"{NAME.lower()}GetWorkspaceSize", "910b", {}, ("yes", True, "ai_core")),
        ("aclnnPickRows", "910b", {"table": "float64", "y": "float64"}, ("yes", True, "ai_core")),
        ("aclnnPickRows", "950", {"table": "float64"}, ("no", False, None)),
        ("aclnnPickRows", "310p", {"table": "fp16"}, ("unknown", None, None)),
        ("aclnnRmsNorm", "910b", {"x": "fp16"}, ("yes", True, "ai_core")),  # generated, no doc
        (CALL, "310p", {"x": "bf16"}, ("no", False, None)),
        (CALL, "310b", {"x": "fp16"}, ("unknown", True, "ai_core")),
        ("npu::npu_scaled_softsign", "910b", {"x": "float64"}, ("yes", True, "ai_cpu")),
        ("npu_pick_rows", "950", {"table": "float64"}, ("no", False, None)),
        ("aten::view", "310p", {"self": "bf16"}, ("yes", None, None)),
        ("torch.mm", "910b", {"self": "fp16"}, ("unknown", None, None)),
        ("ScaledSoftsign", "310p", {"x": "fp16", "y": "fp16"}, ("yes", True, "ai_core")),
        ("ScaledSoftsign", "310p", {"x": "bf16"}, ("no", False, None)),
        ("ScaledSoftsign", "310p", {"x": "int8"}, ("unknown", None, None)),  # the API's own rule
        ("ScaledSoftsign", "910b", {"x": "bf16"}, ("no", None, None)),  # its API casts that
        ("ScaledSoftsign", "910b", {"x": "float64"}, ("yes", True, "ai_cpu")),
        ("View", "910b", {}, ("unknown", None, None)),  # an operator's name, not aten::view
        ("Nothing", "910b", {"x": "fp16"}, ("unknown", None, None)),
    ],
)
def test_answers(kit, name, chip, dtypes, expected):
    assert short(ask(kit, name, chip, **dtypes)) == expected


def test_a_refusal_cites_each_layer_and_offers_the_gentlest_cast_first(kit):
    answer = ask(kit, CALL, "310p", x="bf16", bias="bf16")
    assert [(each.basis, each.file) for each in answer.evidence[:3]] == [
        ("pytorch", CALLS),
        ("api", API),
        ("doc", DOC),
    ]
    line = (STARTER_FOLDER / API).read_text().split("\n")[answer.reason.line - 1]
    assert "OP_CHECK_DTYPE_NOT_SUPPORT" in line
    assert answer.supported == ("DT_FLOAT", "DT_FLOAT16")
    assert [[str(cast) for cast in each.casts] for each in answer.nearest] == [
        ["x: bfloat16 → float32", "bias: bfloat16 → float32"],
        ["x: bfloat16 → float16 (lossy)", "bias: bfloat16 → float16 (lossy)"],
    ]


@pytest.mark.parametrize("name", [NAME, CALL])
def test_an_unknown_parameter_is_named(kit, name):
    with pytest.raises(InputError, match="has no parameter gamma; it has x, bias"):
        ask(kit, name, "910b", gamma="fp16")


@pytest.mark.parametrize(
    ("change", "expected", "code"),
    [
        ((DOC, "BFLOAT16、DOUBLE</td>", "BFLOAT16</td>"), ("unknown", True), "doc-omits-accepted"),
        (WITHOUT_FLOAT64, ("no", False), "doc-lists-refused"),
    ],
)
def test_where_doc_and_code_disagree_both_are_shown_and_linted(checkout, change, expected, code):
    layers = layers_in(edit(checkout, *change))
    answer = ask(layers, NAME, "910b", x="float64")
    assert (answer.verdict, answer.accepts) == expected
    assert {"api", "doc"} <= {each.basis for each in answer.evidence}
    [found] = [each.finding for each in lint_layers(layers) if each.finding.code == code]
    assert (found.file, found.operator) == (DOC, NAME)
    assert "float64 for x, bias, out" in str(found.message)


def test_with_no_doc_a_yes_needs_the_kernels_definition(checkout):
    (checkout / DOC).unlink()
    layers = layers_in(checkout)
    verdicts = [ask(layers, NAME, chip, x="fp16").verdict for chip in ("910b", "310p")]
    assert verdicts == ["yes", "unknown"]


def test_a_check_that_lets_anything_through_proves_nothing(checkout):
    edit(checkout, API, "    OP_CHECK_DTYPE_NOT_SUPPORT(x, taken, return false);\n", "")
    edit(checkout, DOC, "<table>", "<!--")
    assert short(ask(checkout, NAME, "310p", x="int8"))[:2] == ("unknown", True)


def test_a_launch_with_a_dtype_that_the_definition_lacks_is_no_yes(checkout):
    edit(checkout, WRAPPER, "== op::DataType::DT_DOUBLE", "== op::DataType::DT_INT8")
    answer = ask(checkout, NAME, "910b", x="float64")
    assert (answer.verdict, "definition lacks" in str(answer.reason.message)) == ("unknown", True)


def test_a_fork_that_disagrees_leaves_it_unknown(checkout):
    layers = layers_in(STARTER_FOLDER, edit(checkout, *WITHOUT_FLOAT64))
    assert [ask(layers, NAME, "910b", x=d).verdict for d in ("float64", "fp16")] == [
        "unknown",
        "yes",
    ]


def test_an_api_that_hands_over_is_decided_by_the_definition(checkout):
    (checkout / "index/pick_rows/op_api").mkdir()
    (checkout / "index/pick_rows/op_api/aclnn_pick.cpp").write_text(
        """aclnnStatus aclnnPickGetWorkspaceSize(const aclTensor* table, const aclTensor* rows,
            aclTensor* yOut, uint64_t* size, aclOpExecutor** executor) {
            return aclnnInnerPickRowsGetWorkspaceSize(table, rows, true, yOut, size, executor);
        }"""
    )
    layers = layers_in(checkout)
    answers = [ask(layers, "aclnnPick", chip, table="float64") for chip in ("910b", "950")]
    assert [(each.verdict, each.accepts) for each in answers] == [("yes", True), ("no", False)]


def test_an_api_that_is_not_imported_is_the_first_reason_for_unknown(checkout):
    layers = layers_in(edit(checkout, CALLS, LAUNCH, f"{LAUNCH} EXEC_NPU_CMD(aclnnAbsent, x, y);"))
    assert "aclnnAbsent is in no" in str(ask(layers, CALL, "310b", x="fp16").reason.message)


def test_a_refusal_on_only_one_of_two_ways_is_unknown(checkout):
    either = (
        f"if (x.size(0) > 8) {{ {LAUNCH} }} else {{ EXEC_NPU_CMD(aclnnPickRows, x, x, true, y); }}"
    )
    layers = layers_in(edit(checkout, CALLS, LAUNCH, either))
    assert ask(layers, CALL, "950", x="float64").verdict == "no"  # both refuse it
    answer = ask(layers, CALL, "910b", x="fp16")
    assert (answer.verdict, "lead it to aclnnPickRows" in str(answer.reason.message)) == (
        "unknown",
        True,
    )


@pytest.mark.parametrize(
    ("dtype", "chip", "outcome", "cast"),
    [
        ("DT_FLOAT", "ascend910b", "runs", []),
        ("DT_DOUBLE", "ascend910b", "ai_cpu", ["x: float64 → float32 (lossy)"]),
        ("DT_BF16", "ascend310p", "fails", ["x: bfloat16 → float32"]),
        (None, "ascend910b", "unknown", []),
    ],
)
def test_a_traced_call(kit, dtype, chip, outcome, cast):
    inputs = Input("tensor", dtype, (2, 2)), Input("blank"), Input("scalar", value=1.0)
    call, judge = TracedCall("npu::npu_scaled_softsign", inputs), Judge(kit)
    answer = judge.traced(call, judge.planner(chip).plan_recorded(call.name, inputs), chip)
    assert (answer.outcome, [str(each.casts[0]) for each in answer.nearest[:1]]) == (outcome, cast)


def test_a_traced_number_is_judged_with_the_dtype_that_pytorch_gives_it(checkout):
    check = "OP_CHECK_DTYPE_NOT_SUPPORT(scale, FROM_910B, return ACLNN_ERR_PARAM_INVALID);"
    edit(checkout, API, "double scale", "const aclScalar* scale")
    edit(checkout, API, "auto own =", f"{check} auto own =")
    edit(checkout, API, "bias, scale, own", "bias, scale->ToDouble(), own")
    edit(checkout, CALLS, "double scale", "const at::Scalar& scale")
    edit(checkout, FUNCTIONS, "float scale", "Scalar scale")
    tensors = Input("tensor", "DT_FLOAT", (2, 2)), Input("blank")
    calls = [
        TracedCall("npu::npu_scaled_softsign", (*tensors, Input("scalar", value=scale)))
        for scale in (2.0, 2)
    ]
    judge, chip = Judge(layers_in(checkout)), "ascend910b"
    answers = [
        judge.traced(each.call, each.plan, chip) for each in walk(judge.planner(chip), calls)
    ]
    assert [each.outcome for each in answers] == ["runs", "fails"]


def test_the_diff_of_apis_and_calls(kit, checkout):
    edit(checkout, *WITHOUT_FLOAT64)
    edit(checkout, WRAPPER, "DT_DOUBLE", "DT_FLOAT16")
    edit(checkout, DOC, "| Ascend 310P | √ |", "| Ascend 310P | × |")
    edit(checkout, FUNCTIONS, "func: npu_pick_rows(", "func: npu_pick(")
    shutil.rmtree(checkout / "index")
    (checkout / "plugin/op_plugin/config/derivatives.yaml").unlink()
    changes = diff_layers(kit, layers_in(checkout))
    assert {(each.operator, each.breaking, str(each.message)) for each in changes} == {
        ("aclnnPickRows", True, "The API is removed."),
        (NAME, True, "Its check no longer accepts some dtypes."),
        (NAME, True, "Its doc now rules the product out."),
        (NAME, False, "Some dtypes move from the AI Core to the AI CPU."),
        ("npu::npu_pick", False, "torch_npu now implements it."),
        ("npu::npu_pick_rows", True, "torch_npu no longer implements it."),
        ("npu::npu_scaled_softsign", True, "It no longer has a backward."),
    }
    [lost] = [each for each in changes if "no longer accepts" in str(each.message)]
    assert (lost.chips, lost.details[0]) == (("ascend910_93", "ascend910b"), "x: float64")


def test_a_layer_that_one_release_lacks_is_not_compared(kit):
    assert diff_layers(kit, layers_in(STARTER_FOLDER / "norm")) == []
