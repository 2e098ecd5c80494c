import gzip
import io
import json
import os
import zlib

import pytest

from dashboard.files.problems import InputError
from tests.traces_app.tracing import event, names_of, operators, read
from traces_app.engine import blocks
from traces_app.engine.reader import read_trace

THREE = json.dumps(operators("a b c", args={"note": "NOTE"})).encode()


def notices(trace):
    return " ".join(map(str, trace.notices))


@pytest.mark.parametrize("wrap", [b"", b'{"traceEvents": '])
def test_a_trace_cut_anywhere_is_read_up_to_the_cut(tmp_path, wrap):
    for cut in range(THREE.index(b"}}") + 2, len(THREE)):
        trace = read(tmp_path, wrap + THREE[:cut])
        assert names_of(trace) == [" ".join("abc"[: THREE[:cut].count(b"}}")])]
        assert len(trace.notices) == 1
        assert "is cut off" in notices(trace)


def test_a_cut_gzip_stream_gives_what_it_holds(tmp_path):
    packed = gzip.compress(json.dumps(operators("a " * 9000)).encode())
    for cut in range(300, len(packed) - 20, 2999):
        held = zlib.decompressobj(wbits=31).decompress(packed[:cut])
        trace = read(tmp_path, packed[:cut])
        assert trace.operator_count == held.count(b"}")
        assert "is cut off" in notices(trace)


@pytest.mark.parametrize("block", [7, 50, 10**6])
def test_joined_and_padded_gzip_streams_are_one(tmp_path, monkeypatch, block):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    packed = io.BytesIO()
    for part in (THREE[:100], b"", THREE[100:]):
        with gzip.GzipFile("trace.json", "w", fileobj=packed) as stream:
            stream.write(part)
        packed.write(bytes(60))
    trace = read(tmp_path, packed.getvalue())
    assert (names_of(trace), trace.notices) == (["a b c"], ())


def test_a_wrong_checksum_is_pointed_out(tmp_path):
    packed = gzip.compress(json.dumps(operators("a " * 9000)).encode())
    assert "is cut off" in notices(read(tmp_path, packed[:-8] + bytes(4) + packed[-4:]))


@pytest.mark.parametrize("block", [50, 10**6])
@pytest.mark.parametrize("which", "abc")
@pytest.mark.parametrize(
    ("damage", "name"),
    [(b"x\xffy", "x?y"), (b"x\x01\ny", "x\x01\ny"), (rb"C:\dir", r"C:\dir"), (b'x"y"', 'x"y"')],
)
def test_a_damaged_name_loses_nothing(tmp_path, monkeypatch, block, which, damage, name):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    trace = read(tmp_path, THREE.replace(b"::" + which.encode(), b"::" + damage))
    assert (names_of(trace), trace.notices) == (["a b c".replace(which, name)], ())


def test_damaged_arguments_lose_no_event(tmp_path):
    trace = read(tmp_path, THREE.replace(b"NOTE", b'say "hi" \\q', 2))
    assert (names_of(trace), trace.notices) == (["a b c"], ())


@pytest.mark.parametrize(
    "junk", [b'], {"ph": "M"}', b'{"ph": X ?}', b'{"ph": "X", "name": "aten::q", "ts": "soon"}']
)
def test_an_unreadable_event_is_counted(tmp_path, junk):
    trace = read(tmp_path, THREE.replace(b"}}, ", b"}}, " + junk + b", ", 1))
    assert names_of(trace) == ["a b c"]
    assert "Damaged events left out" in notices(trace)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(THREE)[:10] + b"\xff" * 40, "is a damaged gzip file"),
        (b"hello", "is not a trace"),
        (THREE.decode().encode("utf-16"), "expected UTF-8 JSON"),
        (b'{"a": 1}', "is not a trace"),
        (b"[]", "ProfilerActivity.CPU"),
        (json.dumps([event("Kernel", 0)]).encode(), "ProfilerActivity.CPU"),
        (THREE[:40], "is cut off"),
        (b'[{"args": {"a": ' + b"[" * 100_000 + b'}, {"ph": "X"}]', "has no operator events"),
    ],
    ids=range(9),
)
def test_a_file_without_operators_says_why(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(tmp_path, content)
    assert raised.value.problems[0].file.endswith("trace.json")


def test_a_trace_of_queues_alone_says_what_is_missing(tmp_path):
    assert "ProfilerActivity.CPU" in notices(read(tmp_path, [event("Dequeue@aclnnAdd", 0)]))


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="is a pipe"):
        read_trace(tmp_path / "pipe")


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_TRACE_BYTES", 10_000)
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, gzip.compress(THREE + b" " * 10_000))
