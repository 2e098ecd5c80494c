import json

import pytest

from dashboard.files.problems import InputError
from tests.traces_app.tracing import KERNELS, event, launch, operators, shaped, stack, write
from traces_app.engine import blocks, json_trace
from traces_app.engine.details import BACKWARD, FORWARD, OPTIMIZER, OptimizerStep
from traces_app.engine.digest import dump_trace, load_trace
from traces_app.engine.inputs import Input
from traces_app.engine.reader import read_trace

REAL = "msinsight/test/data/pytorch/{}/level1"


def details_of(folder, events):
    trace = read_trace(write(folder / "trace.json", events), details=True)
    return load_trace(dump_trace(trace)).details


def outline(details, index):
    call = details.calls[index]
    inner = " ".join(outline(details, child) for child in call.children)
    return call.name.removeprefix("aten::") + (f"({inner})" if inner else "")


def test_details_are_read_only_when_asked_for(tmp_path):
    assert read_trace(write(tmp_path / "t.json", operators("mul"))).details is None


def test_pytorch_inputs(tmp_path):
    args = {
        "Input type": ["c10::BFloat16", "TensorList", "Scalar", "ScalarList", "", "long int"],
        "Input Dims": [[2, 3], [[4], [5]], [], [], [], []],
        "Input Strides": [[3, 1], [[1], [1]], [], [], [], []],
        "Concrete Inputs": ["", "", "1e-05", "[-1, 2]", "", ""],
    }
    (call,) = details_of(tmp_path, [event("aten::f", 0, args=args)]).calls
    assert call.inputs == (
        Input("tensor", "DT_BF16", (2, 3), strides=(3, 1)),
        Input("tensors", items=(Input("tensor", shape=(4,)), Input("tensor", shape=(5,)))),
        Input("scalar", value=1e-5),
        Input("list", value=(-1, 2)),
        Input("blank"),
        Input("tensor", "DT_INT64", (), strides=()),
    )


def test_ascend_inputs(tmp_path):
    args = {"Input Dims": "32,1000;\r\n;\r\n", "Input type": "c10::Half;\r\nfloat;\r\nScalar"}
    (call,) = details_of(tmp_path, [event("aten::f", 0, args=args)]).calls
    tensors = Input("tensor", "DT_FLOAT16", (32, 1000)), Input("tensor", "DT_FLOAT", ())
    assert call.inputs == (*tensors, Input("scalar"))


def test_inputs_of_an_odd_type_lose_neither_the_call_nor_its_line(tmp_path):
    args = {"Input type": 7, "Input Dims": {}} | stack("net.py(3): f")
    details = details_of(tmp_path, [event("aten::f", 0, args=args)])
    assert not details.has_shapes
    assert str(details.distinct()[0].sites[0][0].frame) == "net.py:3"


def test_equal_trees_are_counted_once_with_their_lines(tmp_path):
    def linear(start, line, *inner):
        outer = event("aten::linear", start, 50, args=stack(f"net.py({line}): f"))
        return [outer, *operators(" ".join(inner), start + 1), event("aclnnMm", start + 12, 0.5)]

    events = [
        *linear(0, 1, "t", "mm"),
        *linear(100, 2, "t", "mm"),
        *linear(200, 2, "t", "mm"),
        *linear(300, 2, "mm", "t"),
        event("npu::npu_swiglu", 400, 9),
        event("aten::empty", 401),
        event("aclnnMm", 500),  # in no operator
    ]
    details = details_of(tmp_path, events)
    assert {
        outline(details, use.call): [(site and site.frame.line, n) for site, n in use.sites]
        for use in details.distinct()
    } == {
        "linear(t mm(aclnnMm))": [(2, 2), (1, 1)],
        "linear(mm t(aclnnMm))": [(2, 1)],
        "npu::npu_swiglu(empty)": [(None, 1)],
    }


def test_calls_that_differ_in_a_dtype_are_distinct(tmp_path):
    events = [
        shaped("cos", at * 10, dtype) for at, dtype in enumerate(["float", "double", "float"])
    ]
    details = details_of(tmp_path, [*events, *launch(0.5, 50, 7)])
    assert {
        details.calls[use.call].inputs[0].dtype: (use.count, use.host, use.device)
        for use in details.distinct()
    } == {"DT_FLOAT": (2, 4000, 7000), "DT_DOUBLE": (1, 2000, 0)}


def test_phases_and_rows_across_threads(tmp_path):
    events = [
        event("aten::mul", 0),
        event("autograd::engine::evaluate_function: MulBackward0", 10, 9, tid=2),
        event("aten::mul", 11, tid=2),
        event("Optimizer.step#SGD.step", 20, 9),
        event("aten::add_", 21),
    ]
    trace = read_trace(write(tmp_path / "t.json", events), details=True)
    (log,) = trace.details.logs
    assert log.phases.tolist() == [FORWARD, BACKWARD, OPTIMIZER]
    assert log.optimizers == (OptimizerStep("SGD.step", 2, 3),)
    assert [use.is_backward for use in trace.details.distinct()].count(True) == 1
    track = trace.ranks[0].tracks[0]
    assert log.rows_at(track.thread, track.starts).tolist() == [0, 2]


def test_several_processes_read_the_same_details(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1024)
    monkeypatch.setattr(json_trace, "PARALLEL_FROM", 0)
    events = [shaped("cos", at * 10, "float", [at % 3]) for at in range(300)]
    path = write(tmp_path / "t.json", json.dumps(events).encode())
    uses = read_trace(path, processes=2, details=True).details.distinct()
    assert [use.count for use in uses] == [100, 100, 100]


def test_kernels_are_grouped_beside_a_trace_or_alone(tmp_path):
    table = write(tmp_path / "kernel_details.csv", KERNELS)
    alone = read_trace(tmp_path, details=True)
    assert alone.ranks == ()
    assert [(k.type, str(k.inputs[0]), k.count, k.duration) for k in alone.details.kernels] == [
        ("MatMulV2", "bfloat16[8,16]", 2, 30_000),
        ("MatMulV2", "bfloat16[4,16]", 1, 5_000),
    ]
    write(tmp_path / "trace_view.json", operators("mm"))
    beside = read_trace(tmp_path, details=True)
    assert (len(beside.ranks), beside.details.kernels) == (1, alone.details.kernels)
    with pytest.raises(InputError, match="not the calls that launched them"):
        read_trace(table)


def test_the_real_database_agrees_with_the_real_json(corpus):
    def summary(form):
        details = read_trace(corpus / REAL.format(form), details=True).details
        calls = {
            (outline(details, use.call), details.calls[use.call].inputs, use.is_backward)
            for use in details.distinct()
        }
        return calls, {(k.type, k.core, k.inputs, k.count) for k in details.kernels}

    calls, kernels = summary("text")
    assert any("addmm(aclnnAddmm" in names for names, _, _ in calls)
    assert (calls, kernels) == summary("db")
