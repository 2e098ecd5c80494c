"""An operator of the backward pass is placed at the forward line that it differentiates."""

from tests.traces_app.tracing import event, operators, read, stack, stamp
from traces_app.engine.origins import CallSite, Frame

NODE = "autograd::engine::evaluate_function: "


def gradient(forward, backward, tid):
    flow = {"name": "fwdbwd", "cat": "fwdbwd", "id": forward, "pid": 1}
    return [
        {"ph": "s", **flow, "tid": 1, "ts": stamp(forward)},
        {"ph": "f", **flow, "tid": tid, "ts": stamp(backward + 1)},
        event(f"{NODE}MulBackward0", backward, 20, tid),
    ]


def sites_of(trace):
    return [trace.sites[number] for _, track in trace.tracks for number in track.sites]


def test_on_a_thread_of_its_own(tmp_path):
    events = [
        *operators("linear", args=stack("net.py(3): mlp")),
        event("aten::addmm", 1, 0.5),  # the flow starts inside the top-level operator
        *operators("gelu", start=10, args=stack("net.py(4): mlp")),
        *gradient(10, 100, tid=2),
        *gradient(1, 130, tid=2),
        event(f"{NODE}torch::autograd::AccumulateGrad", 160, 20, tid=2),
        *(event("aten::mul", start, tid=2) for start in (102, 115, 125, 132, 162)),
    ]
    linear, gelu = (CallSite(Frame("net.py", line, "mlp"), backward=True) for line in (3, 4))
    assert sites_of(read(tmp_path, events))[2:] == [gelu, gelu, None, linear, None]


def test_under_the_call_of_backward(tmp_path):
    events = [
        *operators("gelu", args=stack("net.py(4): mlp")),
        *operators("add", start=50),
        *gradient(0, 100, tid=1),
        *gradient(50, 130, tid=1),
        *(event("aten::mul", start, args=stack("run.py(9): step")) for start in (102, 132)),
    ]
    assert sites_of(read(tmp_path, events))[2:] == [
        CallSite(Frame("net.py", 4, "mlp"), backward=True),
        CallSite(Frame("run.py", 9, "step")),  # the forward operator has no line
    ]


def test_an_operator_that_checkpointing_runs_again_keeps_its_line(tmp_path):
    first, second = stack("net.py(3): mlp"), stack("net.py(4): mlp")
    events = [
        *operators("linear", args=first),
        *operators("gelu", start=10, args=second),
        *gradient(10, 100, tid=1),
        *gradient(0, 130, tid=1),
        event("aten::linear", 102, args=first),
    ]
    assert sites_of(read(tmp_path, events))[2] == CallSite(Frame("net.py", 3, "mlp"))
