import json

import pytest

from tests.traces_app.tracing import launch, operators, stack, write
from traces_app.engine import blocks, json_trace, parallel
from traces_app.engine.digest import dump_trace
from traces_app.engine.reader import read_trace

EVENTS = operators("a b c " * 100, args=stack("m.py(1): f"))
EVENTS += [event for n in range(100) for event in launch(30 * n, 9000 + n, 0.5)]
CLEAN = json.dumps(EVENTS).encode()
NESTED = json.dumps([e | {"more": [{"a": 1}, {"b": 2}]} for e in EVENTS]).encode()


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(json_trace, "PARALLEL_FROM", 0)


@pytest.mark.parametrize("block", [90, 1000])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        NESTED,
        CLEAN[:-3000],
        CLEAN[:20_000] + CLEAN[20_000:].replace(b"::b", b"::\xff", 1),
        json.dumps({"traceEvents": EVENTS, "more": [{"ph": "X"}] * 500}, indent=2).encode(),
    ],
    ids=["clean", "nested", "cut", "damaged", "wrapped"],
)
def test_several_processes_read_what_one_does(tmp_path, monkeypatch, content, block):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    path = write(tmp_path / "trace.json", content)
    assert dump_trace(read_trace(path, processes=2)) == dump_trace(read_trace(path))


@pytest.mark.parametrize("content", [CLEAN, NESTED], ids=["clean", "nested"])
def test_they_read_all_of_a_sound_file_but_its_end(tmp_path, monkeypatch, content):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    *_, (_, end) = parallel.batches_in_parallel(write(tmp_path / "trace.json", content), 1, 2)
    assert len(content) - 4500 < end < len(content)
