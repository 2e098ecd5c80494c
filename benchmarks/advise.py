"""Times the whole `opatlas advise` command beside a typed decode of the same bytes.

With OPATLAS_PEER_PYTHON naming a Python that has msprof-analyze, both use its rule file, and
--peer also times its timeline parse and affinity scan: once, and less its start-up and imports.
OpAtlas's time is the best of three, with its start-up. CPU time includes child processes.
Peak memory is the largest process's; "all" is that times their number, an upper bound.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.advise_trace import MIXES, write_trace
from dashboard.cli.output import print_table
from rules_app.engine.loading import STARTER_FILE
from traces_app.engine.parallel import DEFAULT_PROCESSES

CANN, TORCH = "8.0.0", "2.1.0"
MEGABYTE = 10**6
LARGEST_WHOLE_DECODE = 500 * MEGABYTE

DECODE = """
import pathlib, sys, msgspec
class Event(msgspec.Struct, gc=False):
    ph: str
    name: str
    pid: int
    tid: int
    ts: str
    dur: float = 0
msgspec.json.decode(pathlib.Path(sys.argv[1]).read_bytes(), type=list[Event])
"""
PEER_IMPORTS = """
import sys
from msprof_analyze.advisor.analyzer.schedule.fusion_ops import fusion_ops_analyzer as peer
"""
# The peer's own command would go on to parse the trace again for stacks; that is not timed.
PEER = f"""{PEER_IMPORTS}
analyzer = peer.TimelineFusionOpsAnalyzer(
    sys.argv[1], cann_version="{CANN}", torch_version="{TORCH}", output_path=sys.argv[1]
)
analyzer.query_stack = analyzer.make_record = analyzer.make_render = lambda *_, **__: None
analyzer.optimize()
assert analyzer._matched_op_index, "the peer found nothing"
"""
PEER_RULES = """
import importlib.util, pathlib
folder = pathlib.Path(importlib.util.find_spec("msprof_analyze").origin).parent
print(next(folder.rglob("timeline_fusion_ops.yaml")))
"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_megabytes: float
    processes: int = 1


def best_of_three(command: list[str], folder: Path) -> Usage:
    """The first run leaves the bytecode that an installed package would have come with."""
    cached = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    return min(measure(command, folder, cached) for _ in range(3))


def measure_peer(python: str, trace: Path, folder: Path) -> Usage:
    start = min(measure([python, "-c", PEER_IMPORTS], folder, {}) for _ in range(2))
    whole = measure([python, "-c", PEER, str(trace.parent)], folder, {})
    return whole._replace(wall=whole.wall - start.wall, cpu=whole.cpu - start.cpu)


def measure(command: list[str], folder: Path, settings: dict[str, str]) -> Usage:
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=folder, env=os.environ | settings
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        if status:
            log.seek(0)
            raise click.ClickException(log.read()[-2000:])
    return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MEGABYTE)


@click.command(help=__doc__)
@click.option("--megabytes", default=200, show_default=True)
@click.option(
    "--mix",
    "mixes",
    type=click.Choice(MIXES),
    multiple=True,
    help="Default: each; with --peer, device, on which the peer does best.",
)
@click.option("--seed", default=1, show_default=True)
@click.option("--peer", "with_peer", is_flag=True, help="Time msprof-analyze too.")
def main(megabytes: int, mixes: tuple[str, ...], seed: int, with_peer: bool) -> None:
    peer = os.environ.get("OPATLAS_PEER_PYTHON", "")
    if with_peer and not peer:
        raise click.UsageError("--peer needs OPATLAS_PEER_PYTHON")
    rules = STARTER_FILE
    if peer:
        rules = Path(subprocess.check_output([peer, "-c", PEER_RULES], text=True).strip())

    rows = []
    for mix in mixes or (["device"] if with_peer else MIXES):
        with tempfile.TemporaryDirectory(suffix="_ascend_pt") as name:
            folder = Path(name)
            trace = folder / "ASCEND_PROFILER_OUTPUT" / "trace_view.json"
            trace.parent.mkdir()
            write_trace(trace, megabytes * MEGABYTE, mix, seed)
            options = ["--cann", CANN, "--torch", TORCH, "--rules", str(rules), "--json"]
            program = Path(sys.executable).with_name("opatlas")
            advise = [str(program), "advise", str(trace), *options]
            ours = best_of_three(advise, folder)
            usages = {"opatlas advise": ours._replace(processes=1 + DEFAULT_PROCESSES)}
            usages["… --processes 1"] = best_of_three([*advise, "--processes", "1"], folder)
            usages["… --built-in"] = best_of_three([*advise, "--built-in"], folder)
            if trace.stat().st_size <= LARGEST_WHOLE_DECODE:
                decode = [sys.executable, "-c", DECODE, str(trace)]
                usages["typed msgspec decode"] = best_of_three(decode, folder)
            if with_peer:
                usages["msprof-analyze"] = measure_peer(peer, trace, folder)
        rows += [
            [
                mix,
                label,
                f"{wall:.2f}",
                f"{cpu:.2f}",
                f"{peak:.0f}",
                f"{peak * n:.0f}",
                f"{wall / ours.wall:.2f}",
            ]
            for label, (wall, cpu, peak, n) in usages.items()
        ]
    headers = ["Trace", "Program", "Wall s", "CPU s", "Peak MB", "All MB", "Wall ÷ OpAtlas's"]
    print_table(headers, rows, f"{megabytes} MB, rules from {rules.name}")


if __name__ == "__main__":
    main()
