"""Recognises a trace by its content, and finds the traces in a profiler's folder."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dashboard.files.folders import walk
from dashboard.files.text import KIB, decode_start
from traces_app.engine.blocks import GZIP_MAGIC
from traces_app.engine.companions import KERNEL_DETAILS_NAME, OUTPUT_FOLDER, info_files, read_info
from traces_app.engine.journal import MAGIC
from traces_app.engine.json_trace import rank_in_head
from traces_app.engine.kernels import is_kernel_details
from traces_app.engine.profiler_db import SQLITE_MAGIC, is_profiler_db

HEAD_BYTES = 64 * KIB
TRACE_HEAD = re.compile(
    r'\s*(?:[\[,][\s,]*\{.*?"ph"\s*:|\{.*?"(?:traceEvents|deviceProperties)"\s*:)', re.DOTALL
)
RAW_DATA_PREFIX = "PROF_"  # CANN's own data, with timelines that hold no PyTorch operators
TENSORBOARD_SUFFIX = ".pt.trace.json"  # how torch.profiler names each rank's file
TIME_IN_NAME = re.compile(r"\d{13,}")  # both profilers name their output by when they wrote it


def is_trace(path: Path) -> bool:
    if is_database(path):
        return is_profiler_db(path)
    head = _head(path)
    return (
        head.startswith(MAGIC) or bool(TRACE_HEAD.match(decode_start(head))) or is_kernel_file(path)
    )


def is_recording(path: Path) -> bool:
    return _head(path).startswith(MAGIC)


def is_kernel_file(path: Path) -> bool:
    """Whether it is a kernel_details.csv, under that name or another."""
    if path.name == KERNEL_DETAILS_NAME:
        return True
    return path.suffix.lower() == ".csv" and is_kernel_details(decode_start(_head(path)))


def without_companions(traces: list[Path]) -> list[Path]:
    """A kernel_details.csv is read with the trace beside it, and alone only if there is none."""
    folders = {path.parent for path in traces if not is_kernel_file(path)}
    return [p for p in traces if p.name != KERNEL_DETAILS_NAME or p.parent not in folders]


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def find_traces(folder: Path) -> list[Path]:
    files = (folder / name for name, _ in walk(folder, ("",), file_links=True))
    return one_for_each_rank(filter(is_trace, files), folder)


def one_for_each_rank(traces: Iterable[Path], root: Path) -> list[Path]:
    """The traces below `root` in natural order, without raw data and second copies of a rank."""
    by_folder = defaultdict(list)
    for path in sorted(traces, key=_natural_order):
        if not any(part.startswith(RAW_DATA_PREFIX) for part in path.relative_to(root).parts[:-1]):
            by_folder[path.parent].append(path)
    return [path for paths in by_folder.values() for path in _without_copies(paths)]


def into_runs(traces: Iterable[Path]) -> list[list[Path]]:
    """Groups the ranks that a profiler wrote into runs. Any other trace is a run of its own.

    No run has a rank twice. If one repeats, the ranks are split by folder, and then by time.
    """
    ranks = {path: _rank_of(path) for path in traces}
    runs = [[path] for path, rank in ranks.items() if rank is None]
    profiled = [path for path, rank in ranks.items() if rank is not None]
    if len({ranks[path] for path in profiled}) == len(profiled):
        return [profiled, *runs] if profiled else runs
    by_folder: dict[Path, list[dict[str | None, Path]]] = defaultdict(lambda: [{}])
    for path in sorted(profiled, key=lambda path: TIME_IN_NAME.findall(output_of(path).name)[-1:]):
        in_folder = by_folder[output_of(path).parent]
        if ranks[path] in in_folder[-1]:
            in_folder.append({})
        in_folder[-1][ranks[path]] = path
    split = (run.values() for in_folder in by_folder.values() for run in in_folder)
    return [sorted(run, key=_natural_order) for run in split] + runs


def output_of(trace: Path) -> Path:
    """What the profiler wrote for one rank: Ascend's folder, or else the file itself."""
    folder = trace.absolute().parent
    return folder.parent if folder.name == OUTPUT_FOLDER else trace


def _rank_of(trace: Path) -> str | None:
    """Empty for a program of one process. None if the trace is not in a profiler's layout."""
    if output_of(trace) != trace:
        return read_info(trace, []).rank if len(info_files(trace)) == 1 else str(trace)
    return rank_in_head(_head(trace)) if TENSORBOARD_SUFFIX in trace.name else None


def _without_copies(paths: list[Path]) -> list[Path]:
    """One rank may be there as JSON, gzipped and as a database; it must count once."""
    paths = without_companions(paths)
    texts = [path for path in paths if not is_database(path)]
    is_one_rank = paths[0].absolute().parent.name == OUTPUT_FOLDER
    if views := [path for path in texts if path.name.startswith("trace_view.json")]:
        paths = views if is_one_rank else texts
    elif is_one_rank:
        paths = [path for path in paths if "pytorch" in path.name] or paths
    return [path for path in paths if path.suffix != ".gz" or path.with_suffix("") not in paths]


def _head(path: Path) -> bytes:
    """The start of a file's content, which may be gzipped."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.startswith(GZIP_MAGIC):
        return head
    try:
        return zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    except zlib.error:
        return b""


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
