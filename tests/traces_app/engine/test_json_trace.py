import gzip
import json

import pytest

from tests.traces_app.tracing import event, launch, names_of, operators, read, stack
from traces_app.engine import blocks
from traces_app.engine.digest import dump_trace, load_trace
from traces_app.engine.origins import CallSite, Frame

EVENTS = operators("chunk silu mul add")
BARE = json.dumps(EVENTS).encode()
WRAPPED = {"deviceProperties": [{"id": 0}, {"id": 1}], "traceEvents": EVENTS, "x": [{"a": 1}] * 2}


@pytest.mark.parametrize("block", [7, 300, 10**6])
@pytest.mark.parametrize(
    "content",
    [
        BARE,
        gzip.compress(BARE),
        b"\xef\xbb\xbf" + BARE + b"\n",
        BARE[:-1] + b",]",
        json.dumps(WRAPPED).encode(),
        json.dumps(WRAPPED, indent=2, sort_keys=True).replace("\n", "\r\n").encode(),
        json.dumps(
            operators("chunk silu mul add", args={"in": [{"a": 1}, {"b": "}, {"}]})
        ).encode(),
    ],
    ids=["bare", "gzip", "bom", "comma", "wrapped", "pretty", "nested"],
)
def test_every_form_reads_alike(tmp_path, monkeypatch, content, block):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    trace = read(tmp_path, content)
    assert (names_of(trace), trace.notices) == (["chunk silu mul add"], ())


def test_only_top_level_operators_count_to_the_nanosecond(tmp_path):
    events = [
        event("aten::child", 0.001, 0.002),
        event("aten::same_start", 0, 0.001),
        event("aten::parent", 0, 0.004),
        event("aten::next", 0.004, 0.001),
    ]
    assert names_of(read(tmp_path, events)) == ["parent next"]


def test_threads_and_sections_stay_apart(tmp_path):
    events = [
        *operators("a b"),
        *operators("c", start=5, tid=2),
        event("Optimizer.step#Adam.step", 0, 50),
        event("Optimizer.step#Adam.step", 0, 50, tid=7, cat="gpu_user_annotation"),
        event("Dequeue@aclnnAdd", 0, 9, tid=3),
        event("Dequeue@aclnnMul", 1, 1, tid=3),
        event("aten::instant", 30, ph="i"),
    ]
    trace = read(tmp_path, events)
    assert names_of(trace) == ["a b", "c"]
    assert names_of(trace, "Optimizer") == ["Adam.step"]
    assert names_of(trace, "Dequeue") == ["aclnnAdd aclnnMul"]


def test_kernels_count_for_the_operator_that_launched_them(tmp_path):
    events = [*operators("a b c"), *launch(0, 100, 7), *launch(1, 110, 0.5), *launch(20, 120, 3)]
    ((_, track),) = read(tmp_path, [*events, *launch(5, 130, 99)]).tracks
    assert track.device.tolist() == [7500, 0, 3000]


def test_a_call_stack_gives_the_model_line_and_the_users_own(tmp_path):
    frames = stack(
        "/env/lib/python3.10/site-packages/torch/nn/functional.py(9): silu",
        "/env/lib/python3.10/site-packages/zoo/llama.py(81): forward",
        "/env/lib/python3.10/contextlib.py(79): inner",
        "/home/me/train.py(12): main",
    )
    trace = read(tmp_path, operators("silu", args=frames))
    assert trace.sites[trace.tracks[0][1].sites[0]] == CallSite(
        Frame("/env/lib/python3.10/site-packages/zoo/llama.py", 81, "forward"),
        Frame("/home/me/train.py", 12, "main"),
    )


def test_python_functions_give_call_sites(tmp_path):
    def call(name, start, duration, caller=None):
        return event(name, start, duration, cat="python_function", args={"CallFrom": caller})

    events = [
        call("transformers/llama.py(50): forward", 0, 15, "train.py:12"),
        call("<built-in method pow of Tensor>", 0, 3, "transformers/llama.py:52"),
        call("torch/_tensor.py(30): wrapped", 9, 4, "torch/x.py:1"),
        *operators("pow mul add"),
    ]
    trace = read(tmp_path, events)
    via = Frame("train.py", 12)
    assert [trace.sites[number] for number in trace.tracks[0][1].sites] == [
        CallSite(Frame("transformers/llama.py", 52), via),
        CallSite(Frame("transformers/llama.py", 50, "forward", exact=False), via),
        None,
    ]


def test_a_digest_survives_storage(tmp_path):
    events = [*operators("a b", args=stack("m.py(1): f")), event("ProfilerStep#4", 0, 50)]
    trace = read(tmp_path, json.dumps([*events, *launch(0, 100, 7)]).encode()[:-1])
    loaded = load_trace(dump_trace(trace))
    assert dump_trace(loaded) == dump_trace(trace)
    assert (loaded.sites, loaded.notices) == (trace.sites, trace.notices)
    assert loaded.tracks[0][1].device.tolist() == [7000, 0]
