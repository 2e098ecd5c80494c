import copy
import math
import random
from contextlib import suppress

import pytest

from dashboard.files.problems import InputError
from tests.traces_app.recordings import HEADER, SQUARE, as_text, call, inputs_of, write_recording
from tests.traces_app.tracing import names_of, write
from traces_app.engine.details import OptimizerStep
from traces_app.engine.digest import dump_trace, load_trace
from traces_app.engine.reader import read_trace


@pytest.fixture
def read(tmp_path):
    def run(lines):
        trace = read_trace(write_recording(tmp_path / "run", lines), details=True)
        return load_trace(dump_trace(trace))

    return run


def test_it_reads_like_any_trace(read):
    trace = read(SQUARE)
    assert names_of(trace) == ["mul to t fill_ mul"]
    assert names_of(trace, "Optimizer") == ["SGD.step"]
    assert (trace.setup.torch, trace.step_numbers, trace.notices) == ("2.6.0", (0,), ())
    assert str(trace.sites[1].via) == "/work/train.py:9"
    assert trace.details.logs[0].optimizers == (OptimizerStep("SGD.step", 4, 5),)


def test_arguments_are_named_as_in_a_profilers_trace(read):
    calls = {call.name: call for call in read(SQUARE).details.calls}
    dtype = calls["aten::to"].argument("dtype")
    assert (dtype.dtype, dtype.value) == ("DT_BF16", 15)
    assert calls["aten::fill_"].argument("value").value == -math.inf
    assert [tensor.dtype for tensor in calls["aten::mul"].tensors] == ["DT_BF16"] * 2


def test_dataflow_follows_views_and_writes_and_passes_over_no_ops(read):
    flow = read(SQUARE).details.logs[0].dataflow
    assert flow.producers.tolist() == [-1, 0, 2, 3, 3, 4]
    assert flow.bases.tolist() == [-1, -1, 1, -1, 3, -1]
    assert inputs_of(flow, 4) == [4, 0]
    assert inputs_of(flow, 1) == flow.outputs[slice(*flow.output_starts[1:3])].tolist() == [1]


def test_each_process_is_a_rank_and_they_share_their_calls(read):
    ranks = ([[*HEADER[:3], rank], *SQUARE[1:]] for rank in ("10", "2"))
    trace = read([line for lines in ranks for line in lines])
    assert [rank.label for rank in trace.ranks] == ["2", "10"]
    assert [use.count for use in trace.details.distinct()] == [4, 2, 2, 2]


def test_a_cut_recording_is_read_up_to_the_cut(tmp_path):
    trace = read_trace(write(tmp_path / "run", as_text(SQUARE[:9])[:-5]))
    assert names_of(trace) == ["mul to"]
    assert "cut off at line 9" in str(trace.notices[0])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([HEADER], "has no calls"),
        ([["opatlas recording", 2, "", ""]], "another version"),
        ([*SQUARE[:3], call(1, 0, [0, 0], 0, (0, -1, 1))], "contradict"),
        ([*SQUARE[:3], call(1, 0, [0, 2**30], 1)], "contradict"),
    ],
)
def test_refusals(read, lines, cause):
    with pytest.raises(InputError, match=cause):
        read(lines)


def test_any_damage_gives_a_sound_trace_or_a_refusal(read):
    odd = [-1, 0, 1, 2, 5, 2**31 - 1, 2**60, 2**70, 0.5, "", "nan", "tensors", None, [], [1], {}]
    chance = random.Random(1)
    sound = 0
    for _ in range(400):
        lines = copy.deepcopy(SQUARE)
        for _ in range(chance.randint(1, 3)):
            part = chance.choice(lines[1:])
            while True:
                key = chance.choice(list(part) if isinstance(part, dict) else range(len(part)))
                if not (isinstance(part[key], list | dict) and part[key] and chance.random() < 0.9):
                    break
                part = part[key]
            part[key] = copy.deepcopy(chance.choice(odd))
        lines.insert(chance.randrange(1, len(lines)), chance.choice(lines))
        with suppress(InputError):
            details = read(lines).details
            assert sum(use.count for use in details.distinct()) > 0
            for log in details.logs:
                for row, index in enumerate(log.calls):
                    values = inputs_of(log.dataflow, row)
                    assert len(values) == len(details.calls[index].tensors)
                    assert all(log.dataflow.producers[value] < row for value in values)
            sound += 1
    assert sound > 100
