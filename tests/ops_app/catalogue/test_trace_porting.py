"""A trace's calls on a chip, and calls in a porting list, with the starter set's made-up calls."""

import json

import pytest

from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.trace_porting import port_trace
from tests.ops_app.catalogue.checkout import CALLS, FUNCTIONS
from tests.ops_app.catalogue.test_pages import text
from tests.rules_app.advisor.programs import Program
from tests.traces_app.recordings import write_recording
from tests.traces_app.tracing import event, write
from traces_app.models import StoredTrace

CALL = "npu::npu_scaled_softsign"


def softsign(start, dtype, line):
    inputs = {"Input type": [dtype, "", "Scalar"], "Input Dims": [[4, 8], [], []]}
    return event(CALL, start, args=inputs | {"Call stack": f"model.py({line}): forward"})


VIEW = event("aten::view", 50, args={"Input type": ["float", "ScalarList"]})
EVENTS = [
    VIEW,
    softsign(0, "float", 3),
    softsign(10, "float", 3),
    softsign(20, "double", 5),
    softsign(30, "long int", 7),
    event("torchvision::nms", 40),
]


@pytest.fixture
def trace_file(tmp_path):
    return write(tmp_path / "step.json", EVENTS)


@pytest.fixture
def port(opatlas, checkout):
    return lambda *arguments: opatlas("ops", "port", "--path", checkout, *arguments)


def outcomes(report):
    return [
        (call["name"], call["outcome"], call["count"])
        for call in report["calls"]
        if "view" not in call["name"]
    ]


def test_the_worst_call_comes_first_with_its_line_and_a_cast(port, trace_file):
    done = port("--to", "910b", "--trace", trace_file, "--json")
    report = json.loads(done.out)
    assert done.status == 1
    assert outcomes(report) == [
        (CALL, "fails", 1),
        (CALL, "ai_cpu", 1),
        ("torchvision::nms", "unknown", 1),
        (CALL, "runs", 2),
    ]
    assert report["calls"][0]["sites"][0]["frame"]["line"] == 7
    assert "model.py:5 Cast x: float64 → float32 (lossy)" in " ".join(
        port("--to", "910b", "--trace", trace_file).out.split()
    )


def test_a_line_in_a_library_is_shown_with_the_users_own(port, tmp_path):
    path = write_recording(tmp_path / "run.jsonl.gz")
    shown = " ".join(port("--to", "910b", "--trace", path).out.split())
    assert "site-packages/net.py:3 from work/train.py:9" in shown


def test_it_exits_with_0_if_nothing_fails(port, tmp_path):
    assert port("--to", "910b", "--trace", write(tmp_path / "a.json", EVENTS[:4])).status == 0
    assert port("--to", "310p", "--trace", tmp_path / "a.json").status == 1


@pytest.mark.parametrize(("kinds", "is_said"), [("ab", False), ("abc", True)])
def test_a_dtype_that_fails_widely_is_named_once(port, checkout, tmp_path, kinds, is_said):
    source, events = (checkout / CALLS).read_text(), [VIEW]
    for position, kind in enumerate(kinds):
        name = f"npu_softsign_{kind}"
        (checkout / CALLS).with_stem(name).write_text(source.replace("npu_scaled_softsign", name))
        with (checkout / FUNCTIONS).open("a") as functions:
            functions.write(f"  - func: {name}(Tensor x, Tensor? bias, float scale) -> Tensor\n")
            functions.write("    op_api: all_version\n")
        events.append(softsign(10 * position, "c10::BFloat16", 3) | {"name": f"npu::{name}"})
    done = port("--to", "310p", "--trace", write(tmp_path / "a.json", events))
    assert (done.status, "call fail for bfloat16" in done.err) == (1, is_said)


def test_a_trace_without_dtypes_says_what_to_switch_on(port, tmp_path):
    done = port(
        "--to",
        "910b",
        "--trace",
        write(tmp_path / "a.json", [event(CALL, 0), event("aten::view", 5)]),
        "--json",
    )
    assert outcomes(json.loads(done.out)) == [(CALL, "unknown", 1)]
    assert "record_shapes=True" in done.err


def test_the_page_and_the_api_agree_with_the_command(port, viewer, imported, checkout, trace_file):
    imported(checkout, trace_file)
    pk = StoredTrace.objects.get().pk
    expected = outcomes(json.loads(port("--to", "310p", "--trace", trace_file, "--json").out))
    assert outcomes(viewer.get(f"/api/v1/traces/{pk}/porting?chip=310p").json()) == expected
    page = text(viewer.get(f"/traces/{pk}/chip/?chip=310p&outcome=fails"))
    assert "Fails 2" in page
    assert "model.py:7" in page
    assert "model.py:3" not in page
    assert "model.py:5" in viewer.get(f"/traces/{pk}/chip/?chip=310p&export=csv").text


def test_with_no_release_the_page_says_what_to_import(admin, imported, trace_file):
    imported(trace_file)
    assert "/import/vendor/" in admin.get(f"/traces/{StoredTrace.objects.get().pk}/chip/").text


@pytest.mark.parametrize(
    ("name", "outcome", "lost"),
    [
        ("torch_npu.npu_scaled_softsign", "loses", ["DT_DOUBLE", "DT_BF16"]),
        ("aclnnScaledSoftsign", "loses", ["DT_DOUBLE", "DT_BF16"]),
        ("aclnnScaledSoftsign:fp16", "unused", ["DT_DOUBLE", "DT_BF16"]),
        ("aclnnScaledSoftsign:fp16+int8", "loses", ["DT_DOUBLE", "DT_BF16", "DT_INT8"]),
    ],
)
def test_a_list_may_name_calls_and_apis(port, name, outcome, lost):
    (row,) = json.loads(port("--from", "910b", "--to", "310p", name, "--json").out)["operators"]
    assert (row["outcome"], row["losses"][0]["dtypes"]) == (outcome, lost)


def test_real_profiles_have_no_failing_call(opatlas, corpus):
    if not (profiles := sorted(corpus.glob("msinsight/test/data/pytorch/*/level1"))):
        pytest.skip("outside data: OPATLAS_CORPUS has no msinsight/")
    paths = [f"--path={corpus / name}" for name in ("ops-nn", "ops-math", "op-plugin", "pytorch")]
    for profile in profiles:
        done = opatlas("ops", "port", "--to", "910b", "--trace", profile, *paths, "--json")
        counts = json.loads(done.out)["counts"]
        assert (done.status, counts["fails"]) == (0, 0)
        assert counts["runs"] > 4 * counts["unknown"]


@pytest.mark.parametrize(
    ("device", "judged"), [("npu", ["aten::exp"]), ("cpu", ["aten::cos", "aten::exp"])]
)
def test_calls_on_the_host_count_only_if_all_ran_there(device, judged):
    program = Program()
    program.tensor(device="cpu").call("cos")
    program.tensor(device=device).call("exp")
    report = port_trace(program.recorded(), Layers(lambda name: None), "ascend910b", "")
    assert [row.name for row in report.calls] == judged


def test_a_backward_call_does_not_fail_for_another_backends_indices(opatlas, corpus, tmp_path):
    inputs = {
        "Input type": ["float", "float", *["ScalarList"] * 4, "Scalar", "long int"],
        "Input Dims": [[1, 1, 2, 2], [1, 1, 4, 4], [], [], [], [], [], [1, 1, 2, 2]],
        "Concrete Inputs": ["", "", "[2, 2]", "[2, 2]", "[0, 0]", "[1, 1]", "False", ""],
    }
    node = "autograd::engine::evaluate_function: MaxPool2DWithIndicesBackward0"
    events = [event(node, 0, 9), event("aten::max_pool2d_with_indices_backward", 1, args=inputs)]
    paths = [f"--path={corpus / name}" for name in ("ops-nn", "op-plugin", "pytorch")]
    done = opatlas(
        "ops", "port", "--to=910b", "--trace", write(tmp_path / "a.json", events), *paths
    )
    assert (done.status, "1 unknown" in done.out) == (0, True)
