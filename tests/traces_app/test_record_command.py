import gzip
import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.conftest import ROOT
from tests.traces_app.recordings import inputs_of, write_recording
from tests.traces_app.tracing import names_of
from traces_app.engine.details import BACKWARD, FORWARD, OPTIMIZER
from traces_app.engine.reader import read_trace

TRAINING = """\
import copy, sys, torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)
        self.register_buffer("scale", torch.ones(4))

    def forward(self, x):
        y = self.linear(x).float() + 1e-6
        y[:, :2] = 0
        return (y * self.scale).softmax(-1)

class Tagged(torch.Tensor):
    pass

torch.manual_seed(0)
net = copy.deepcopy(Net())
optimizer = torch.optim.SGD(net.parameters(), 0.1)
for step in range(4):
    net(torch.randn(3, 4))[0, 0].backward()
    secret = torch.tensor([1234.5625]).item()
    torch.ones(1) * secret
    optimizer.step()
half = torch.tensor(3.0).half()
print(net.linear.weight.tolist(), half * 1e-3, torch.where(half > 0, 1.5, half), Tagged([1.0]))
print(torch.func.grad(lambda x: x.sin() * 2)(torch.ones(())), sys.argv[1:])
sys.exit(3)
"""
RANKS = """\
import os, torch
torch.distributed.init_process_group("gloo", init_method="file://" + os.path.abspath("store"),
                                     rank=int(os.environ["RANK"]), world_size=2)
x = torch.ones(2)
torch.distributed.all_gather([x.clone(), x.clone()], x)
torch.distributed.all_reduce(x)
assert x.sum() == 4
"""


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "run.jsonl.gz"


def command(out, *args):
    return [sys.executable, str(ROOT / "manage.py"), "record", "--out", str(out), *args]


def test_status_and_output_pass_through_and_nothing_replaces_no_recording(out, monkeypatch):
    earlier = write_recording(out).read_bytes()
    (out.parent / "sitecustomize.py").write_text("print('mine')")
    monkeypatch.setenv("PYTHONPATH", str(out.parent))
    program = [sys.executable, "-c", "import sys; print(sys.argv[1]); sys.exit(7)", "--out"]
    done = subprocess.run(command(out, *program), capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (7, "mine\nmine\n--out\n")  # OpAtlas's, and then its
    assert "wrote nothing" in done.stderr
    assert out.read_bytes() == earlier
    assert not list(out.parent.glob("*.parts"))


def test_another_file_is_not_replaced(opatlas, out):
    out.write_text("print('my script')")
    result = opatlas("record", "--out", out, "--", "true")
    assert (result.status, out.read_text()) == (2, "print('my script')")
    assert "is no recording" in result.err


def test_a_missing_program(opatlas, out):
    result = opatlas("record", "--out", out, "--", "./absent")
    assert result.status == 2
    assert "./absent: cannot be run" in result.err


@pytest.mark.slow
def test_training_is_recorded_and_gives_the_same_results(out, torch_python):
    (out.parent / "train.py").write_text(TRAINING)
    program = [torch_python, "train.py", "--steps", "9"]
    plain, recorded = (
        subprocess.run(each, capture_output=True, check=False)
        for each in (program, command(out, "--skip", "1", "--steps", "2", "--", *program))
    )
    assert (recorded.returncode, recorded.stdout) == (3, plain.stdout)
    assert b"1234.5" not in gzip.decompress(out.read_bytes())

    trace = read_trace(out, details=True)
    assert (trace.step_numbers, trace.notices) == ((1, 2), ())
    assert names_of(trace, "Optimizer") == ["SGD.step SGD.step"]
    details, (log,) = trace.details, trace.details.logs
    calls, flow = [details.calls[index] for index in log.calls], log.dataflow
    names = [call.name.removeprefix("aten::") for call in calls]
    linear, add, fill, mul, softmax, mm = map(
        names.index, ("linear", "add", "fill_", "mul", "softmax", "mm")
    )
    assert [tensor.role for tensor in calls[linear].tensors] == ["", "parameter", "parameter"]
    assert [details.calls[child].name for child in calls[linear].children] == [
        "aten::t",
        "aten::addmm",
    ]
    assert calls[linear].outputs[0].requires_grad
    assert (calls[add].inputs[1].is_number, calls[add].inputs[1].value) == (True, 1e-6)
    assert calls[softmax].argument("dim").value == -1
    assert calls[mul].tensors[1].role == "buffer"
    producers = [flow.producers[inputs_of(flow, row)[0]] for row in (add, mul, softmax)]
    assert producers == [linear, fill, mul]
    assert log.phases[[linear, mm, -1]].tolist() == [FORWARD, BACKWARD, OPTIMIZER]
    forward, backward = (details.sites[log.sites[row]] for row in (linear, mm))
    assert (forward.frame.line, backward.frame.line, backward.backward) == (11, 11, True)


@pytest.mark.slow
def test_its_calls_are_those_that_the_profiler_sees(out, torch_python):
    program = """if True:
        import torch
        layer, x = torch.nn.TransformerEncoderLayer(8, 2, 8), torch.ones(3, 2, 8)
        layer(x)
        with torch.profiler.profile() as profiler:
            layer(x)
        profiler.export_chrome_trace("trace.json")"""
    subprocess.run(command(out, "--skip", "1", torch_python, "-c", program), check=True)
    assert names_of(read_trace(out)) == names_of(read_trace(out.with_name("trace.json")))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_or_a_crash_keeps_what_was_recorded(out, torch_python, number):
    program = "import os, time, torch; torch.ones(2).cos(); print(os.getpid()); time.sleep(60)"
    started = command(out, torch_python, "-uc", program)
    # A shell starts background jobs with interrupts ignored, which children inherit.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        started, stdout=subprocess.PIPE, start_new_session=True, preexec_fn=heed_interrupts
    ) as launcher:
        pid = json.loads(launcher.stdout.readline())
        os.kill(launcher.pid if number == signal.SIGINT else pid, number)
    assert launcher.returncode == 128 + number
    assert names_of(read_trace(out)) == ["ones cos"]


@pytest.mark.slow
def test_the_processes_of_a_launcher_are_ranks(out, torch_python, monkeypatch):
    if sys.platform == "linux":
        monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    (out.parent / "ranks.py").write_text(RANKS)
    both = 'RANK=1 "$0" -m ranks & RANK=0 "$0" -m ranks && wait $!'
    subprocess.run(command(out, "sh", "-c", both, torch_python), check=True)
    trace = read_trace(out, details=True)
    assert ([rank.label for rank in trace.ranks], trace.notices) == (["0", "1"], ())
    log = trace.details.logs[0]
    names = [trace.details.calls[index].name for index in log.calls]
    (summed,) = inputs_of(log.dataflow, names.index("aten::sum"))
    assert names[log.dataflow.producers[summed]] == "c10d::allreduce_"
