"""The vendor's own repositories, and profiles from A2 devices."""

import json

import pytest

from ops_app.catalogue.engine.pytorch.inputs import TracedCall
from ops_app.catalogue.engine.pytorch.layer import Layer
from ops_app.catalogue.engine.pytorch.planning import Planner
from ops_app.catalogue.engine.pytorch.reading import read_checkout
from ops_app.catalogue.engine.pytorch.walking import walk
from traces_app.engine.inputs import recorded_inputs

pytestmark = pytest.mark.slow


def folder(corpus, name):
    if not (corpus / name).is_dir():
        pytest.skip(f"outside data: OPATLAS_CORPUS has no {name}/")
    return corpus / name


@pytest.fixture(scope="module")
def vendor(corpus):
    checkouts = [read_checkout(folder(corpus, name)) for name in ("op-plugin", "pytorch")]
    assert [problem for each in checkouts for problem in each.problems] == []
    return Layer(checkouts)


def inputs_of(args):
    if "Input type" not in args:
        return None
    shapes = args.get("Input Dims", "").split(";\r\n")
    dims = [[int(size) for size in shape.split(",") if size] for shape in shapes]
    return recorded_inputs(args["Input type"].split(";\r\n"), dims)


def calls_of(path):
    events = [each for each in json.loads(path.read_text()) if each.get("cat") == "cpu_op"]
    roots, open_calls = [], []
    for event in sorted(events, key=lambda e: (e["tid"], float(e["ts"]), -e["dur"])):
        start = event["tid"], float(event["ts"])
        while open_calls and open_calls[-1][0] <= start:
            open_calls.pop()
        call = TracedCall(event["name"], inputs_of(event["args"]), [])
        (open_calls[-1][1].children if open_calls else roots).append(call)
        open_calls.append(((event["tid"], start[1] + event["dur"]), call))
    return roots


def apis_under(call):
    own = {call.name} if call.name.startswith("aclnn") else set()
    return own.union(*map(apis_under, call.children))


@pytest.mark.parametrize(
    ("name", "dtypes", "outcome", "api"),
    [
        ("torch.mm", {"self": "DT_BF16"}, "api", "aclnnMm"),
        ("aten::add.Scalar", {"self": "DT_FLOAT"}, "api", "aclnnAdds"),
        ("F.linear", {"input": "DT_BF16"}, "api", "aclnnMatmul"),
        ("F.conv2d", {"input": "DT_FLOAT"}, "api", "aclnnConvolution"),
        ("F.gelu", {"input": "DT_FLOAT"}, "api", "aclnnGelu"),
        ("Tensor.to", {"self": "DT_BF16", "dtype": "DT_FLOAT16"}, "api", "aclnnCast"),
        ("torch_npu.npu_swiglu", {"self": "DT_BF16"}, "api", "aclnnSwiGlu"),
        ("F.adaptive_max_pool3d", {"input": "DT_DOUBLE"}, "cpu", None),
        ("aten::_transformer_encoder_layer_fwd", {}, "cpu", None),
    ],
)
def test_everyday_calls(vendor, name, dtypes, outcome, api):
    plan = Planner(vendor, "ascend910b").ask(vendor.find(name), dtypes)[0]
    assert (plan.outcome, next((q.api for q in plan.questions if q.is_certain), None)) == (
        outcome,
        api,
    )


def test_the_apis_that_ran_on_a_device_are_those_of_the_plans(vendor, corpus):
    profiles = folder(corpus, "msinsight") / "test/data/pytorch/text"
    planner = Planner(vendor, "ascend910b", "2.1")
    found = [
        each for path in profiles.rglob("trace_view.json") for each in walk(planner, calls_of(path))
    ]
    differing = {
        each.call.name
        for each in found
        if not apis_under(each.call) <= {question.api for question in each.plan.questions}
    }
    assert len(found) > 1000
    assert {each.plan.outcome for each in found} == {"api", "no_kernel"}
    # That device's torch_npu had no ones_like of its own, and convolved by the acl_op path.
    assert differing == {"aten::ones_like", "aten::convolution_backward"}
