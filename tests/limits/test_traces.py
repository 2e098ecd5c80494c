import gzip
import json
import os
import sqlite3
from contextlib import closing

import pytest

from dashboard.files.text import GIB, MIB
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from dashboard.storage import stored_names
from tests.support.limits import capped, refusal
from tests.traces_app.recordings import HEADER, SQUARE, signature, write_recording
from tests.traces_app.tracing import launch, names_of, operators, write, write_db, write_rank
from traces_app.engine.reader import read_trace
from traces_app.models import StoredTrace

UNCLOSED = json.dumps(operators("a b c")).encode()[:-1]
ROW = ("aten::mul", 0, 5, [], 40)


def many(template, count):
    return b"[" + b",".join(template % number for number in range(count)) + b"]"


@pytest.fixture
def why_refused(db):
    def run(path):
        with capped():
            (problem,) = import_paths([path], Batch())["problems"]
        assert problem["file"] == str(path)
        assert (StoredTrace.objects.count(), list(stored_names("traces"))) == (0, [])
        return problem["message"]

    return run


def notices(path):
    with capped():
        trace = read_trace(path)
    assert names_of(trace) == ["a b c"]
    return " ".join(map(str, trace.notices))


@refusal("Traces", "One rank's JSON, unpacked, or its `.db`")
def test_a_huge_trace(why_refused, tmp_path):
    for path in (write(tmp_path / "t.json", UNCLOSED), write_db(tmp_path / "t.db", [ROW])):
        os.truncate(path, 64 * GIB + 1)  # sparse, so it takes no room
        assert "over the limit of 64 GiB for a trace" in why_refused(path)
        path.unlink()


@refusal("Traces", "Work to read a `.db`")
def test_a_database_whose_joins_explode(why_refused, tmp_path):
    path = write_db(tmp_path / "t.db", [ROW] * 5000)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            UPDATE PYTORCH_API SET connectionId = 1;
            UPDATE CONNECTION_IDS SET id = 1, connectionId = 1;
            UPDATE TASK SET connectionId = 1;
        """)
    assert "its ids repeat far too often" in why_refused(path)


@refusal("Traces", "Text before `traceEvents`")
def test_events_that_start_too_late(why_refused, tmp_path):
    text = b'{"deviceProperties": "%b", "traceEvents": %b]}' % (b"x" * 17 * MIB, UNCLOSED)
    assert "within the first 16 MiB" in why_refused(write(tmp_path / "t.json", text))


@refusal("Traces", "Threads or streams of a rank")
def test_too_many_threads(why_refused, tmp_path):
    events = many(b'{"ph":"X","name":"aten::a","ts":1,"dur":1,"tid":%d}', 10_001)
    assert "more than 10,000 threads" in why_refused(write(tmp_path / "t.json", events))


@refusal("Traces", "Distinct names, calls, steps, frames or call sites")
def test_too_many_names(why_refused, tmp_path):
    events = many(b'{"ph":"X","name":"aten::op%d","ts":1,"dur":1}', 500_001)
    assert "more than 500,000 different names" in why_refused(write(tmp_path / "t.json", events))


@refusal("Traces", "One event")
def test_an_endless_event(tmp_path):
    text = UNCLOSED + b', {"ph": "X", "name": "' + b"x" * 64 * MIB
    said = notices(write(tmp_path / "t.json.gz", gzip.compress(text, 1)))
    assert "at an event of over 16 MiB" in said


@refusal("Traces", "Unreadable events in a row")
def test_nothing_more_is_readable(tmp_path):
    said = notices(write(tmp_path / "t.json", UNCLOSED + b', {"no": ?}' * 10**6))
    assert "at over 10,000 unreadable events in a row" in said


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        pytest.param(
            "../profiler_info_0.json", 4, marks=refusal("Traces", "`profiler_info*.json`")
        ),
        pytest.param("kernel_details.csv", 64, marks=refusal("Traces", "`kernel_details.csv`")),
    ],
)
def test_a_large_file_beside_the_trace_is_left_out(tmp_path, name, limit):
    view = write_rank(tmp_path, 0, [*operators("a b c"), *launch(10, 100, 0)[:2]])
    os.truncate(write(view.parent / name, b""), limit * MIB + 1)
    assert f"is left out (is over the limit of {limit} MiB" in notices(view)


@refusal("Traces", "Processes in a recording")
def test_too_many_processes(why_refused, tmp_path):
    path = write_recording(tmp_path / "r.gz", [HEADER] * 10_001)
    assert "more than 10,000 processes" in why_refused(path)


@refusal("Traces", "A line of a recording")
def test_an_endless_line(why_refused, tmp_path):
    path = write_recording(tmp_path / "r.gz", [*SQUARE, ["chip", "x" * 64 * MIB]])
    assert "a line of over 16 MiB" in why_refused(path)


@refusal("Traces", "Calls inside one call of a recording, at any depth")
def test_a_call_that_doubles_at_every_depth(tmp_path):
    doubling = [signature(n + 1, "f", 1, children=[n, n]) for n in range(100, 200)]
    path = write_recording(tmp_path / "r.gz", [*SQUARE, signature(100, "f", 1), *doubling])
    with capped():
        trace = read_trace(path, details=True)
    assert "is damaged" in str(trace.notices[0])
    assert 2 ** (sum(call.name == "aten::f" for call in trace.details.calls)) < 1_000_000
