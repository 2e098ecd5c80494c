"""However a trace is written, and wherever it is cut, the same operators are read."""

import json
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.traces_app.tracing import EPOCH, names_of, operators, read, write
from traces_app.engine import blocks, json_trace
from traces_app.engine.reader import read_trace

LOOKS_LIKE_AN_EVENT = {"ph": "X", "name": "aten::ghost", "ts": 1, "dur": 1}
EXTRAS = [
    {},
    {"args": {"list": [{"a": 1}, {"name": "b", "c": [{}, {"d": 2}]}]}},
    {"args": {"list": [LOOKS_LIKE_AN_EVENT] * 3}},
    {"args": {"a": "},{", "b": '"},{"ph":"X"}]', "c": "]}"}},
    {"args": {"Call stack": ["m.py(1): f"], "CallFrom": 3, "loss": float("nan")}},
    {"args": "text"},
    {"args": [1], "cat": ["a"], "id": {"local": 1}},
]
FRAMES = [
    ("[", "]"),
    ("\ufeff [\r\n", ",\r\n]\r\n"),
    ('{"a": [{"b": 1}, {"c": 2}], "traceEvents" : [', f'], "d": {json.dumps(EXTRAS)}}}'),
]
STYLES = [{}, {"indent": 2}, {"separators": (",", ":")}]
ROWS = st.lists(
    st.tuples(
        st.sampled_from([1, 2]), st.integers(0, 60), st.integers(0, 6), st.sampled_from("abc")
    ),
    min_size=1,
    max_size=40,
)


def spell(row, chance):
    thread, start, duration, name = row
    fields = {"ph": "X", "name": f"aten::{name}", "pid": "host", "ts": "TS"}
    fields["tid"] = chance.choice([thread, str(thread)])
    fields["dur"] = chance.choice([duration / 1000, str(duration / 1000)])
    items = [*fields.items(), *chance.choice(EXTRAS).items()]
    chance.shuffle(items)
    stamp = chance.choice(['"{:.3f}"', "{}", "{:e}"]).format(EPOCH + Decimal(start) / 1000)
    return json.dumps(dict(items), **chance.choice(STYLES)).replace('"TS"', stamp)


def top_level(rows):
    kept = {}
    for thread, start, duration, name in sorted(rows, key=lambda row: (row[1], -row[2])):
        earlier = kept.setdefault(f"host/{thread}", [])
        if not earlier or start >= earlier[-1][0] + earlier[-1][1]:
            earlier.append((start, duration, name))
    return kept


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=ROWS, chance=st.randoms(use_true_random=True))
def test_any_spelling_gives_the_same_operators(tmp_path, monkeypatch, rows, chance):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", chance.choice([40, 300, 10**5]))
    monkeypatch.setattr(json_trace, "PARALLEL_FROM", 0)
    text, closing = chance.choice(FRAMES)
    ends = []
    for row in rows:
        text += ",\n" * bool(ends) + spell(row, chance)
        ends.append(len(text))
    is_cut = chance.random() < 0.5
    text = text[: chance.randint(ends[0], ends[-1])] if is_cut else text + closing

    path = write(tmp_path / "trace.json", text.encode())
    trace = read_trace(path, processes=chance.choice([1, 1, 1, 2]))

    found = {
        track.thread: [
            (start - EPOCH * 1000, host, trace.names[name])
            for start, host, name in zip(track.starts, track.host, track.names, strict=True)
        ]
        for _, track in trace.tracks
    }
    assert found == top_level(row for row, end in zip(rows, ends, strict=True) if end <= len(text))
    assert ["is cut off" in str(notice) for notice in trace.notices] == [True] * is_cut


def test_a_long_event_with_objects_in_it_is_one_event(tmp_path):
    events = operators("a b", args={"list": [LOOKS_LIKE_AN_EVENT] * 10_000})
    trace = read(tmp_path, events)
    assert (names_of(trace), trace.notices) == (["a b"], ())


@pytest.mark.parametrize("name_is_last", [False, True])
def test_a_damaged_name_is_mended_in_any_key_order(tmp_path, name_is_last):
    events = [{"args": EXTRAS[1]["args"]} | event for event in operators("a b c")]
    if name_is_last:
        events = [dict(sorted(e.items(), key=lambda item: item[0] == "name")) for e in events]
    trace = read(tmp_path, json.dumps(events).encode().replace(b"::b", b'::say "b"'))
    assert (names_of(trace), trace.notices) == (['a say "b" c'], ())
