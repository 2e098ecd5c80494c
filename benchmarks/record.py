"""Times `opatlas record` beside torch.profiler with shapes and stacks, and reading a recording.

The program trains a small Transformer, whose operators are so quick that tracing shows most.
Each figure is the whole command's CPU time, the least of --runs, and includes writing the result.
OPATLAS_TORCH_PYTHON names a Python that has torch.
"""

import gzip
import os
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.advise import Usage, measure
from dashboard.cli.output import print_table

PROGRAM = """
import contextlib, sys, torch
from torch import nn, profiler

steps, varies, trace = int(sys.argv[1]), sys.argv[2] == "varying", sys.argv[3:]
torch.set_num_threads(1)
net = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), 4)
optimizer = torch.optim.AdamW(net.parameters())
tracing = profiler.profile(record_shapes=True, with_stack=True)
with tracing if trace else contextlib.nullcontext():
    for step in range(steps):
        net(torch.randn(1, 4 + step * varies, 32)).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
if trace:
    tracing.export_chrome_trace(trace[0])
"""
READ = """
import pathlib, sys
from traces_app.engine.reader import read_trace
details = read_trace(pathlib.Path(sys.argv[1]), details=True).details
details.distinct()
"""


@click.command(help=__doc__)
@click.option("--steps", default=50, show_default=True)
@click.option("--runs", default=3, show_default=True)
def main(steps: int, runs: int) -> None:
    python = os.environ.get("OPATLAS_TORCH_PYTHON")
    if not python:
        raise click.UsageError("set OPATLAS_TORCH_PYTHON")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def best(*command: object) -> Usage:
            usages = (measure(list(map(str, command)), folder, {}) for _ in range(runs))
            return min(usages, key=lambda usage: usage.cpu)

        recording = folder / "run.jsonl.gz"
        record = [Path(sys.executable).with_name("opatlas"), "record", "--out", recording, "--"]
        rows = []
        for shapes in ("varying", "fixed"):
            program = [python, "-c", PROGRAM, steps, shapes]
            plain, ours, peer = best(*program), best(*record, *program), best(*program, "t.json")
            added = (ours.cpu - plain.cpu) / (peer.cpu - plain.cpu)
            figures = plain.cpu, ours.cpu, peer.cpu, ours.cpu / peer.cpu, added
            rows.append([shapes, *(f"{figure:.2f}" for figure in figures)])
        headers = ["Shapes", "Plain s", "Recorded s", "Profiled s", "Ratio", "Ratio of added time"]
        print_table(headers, rows, f"{steps} training steps")

        packed = recording.read_bytes()
        calls = gzip.decompress(packed).count(b'["call",')
        rows = []
        for wanted in (100_000, 1_000_000):
            ranks = -(-wanted // calls)
            recording.write_bytes(packed * ranks)
            usage = best(sys.executable, "-c", READ, recording)
            rows.append([f"{calls * ranks:,}", f"{usage.cpu:.2f}", f"{usage.peak_megabytes:.0f}"])
        print_table(
            ["Calls", "CPU s", "Peak MB"], rows, "Reading that recording, repeated as ranks"
        )


if __name__ == "__main__":
    main()
