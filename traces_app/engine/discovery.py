"""Tells a trace by its content, and finds the traces in a profiler's folder."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from traces_app.engine.blocks import GZIP_MAGIC
from traces_app.engine.companions import OUTPUT_FOLDER
from traces_app.engine.profiler_db import SQLITE_MAGIC

HEAD_BYTES = 64 * 1024
TRACE_HEAD = re.compile(
    rb'\A(?:\xef\xbb\xbf)?\s*(?:\[\s*\{.*?"ph"\s*:|\{.*?"(?:traceEvents|deviceProperties)"\s*:)',
    re.DOTALL,
)
RAW_DATA_PREFIX = "PROF_"  # CANN's own data, with timelines that hold no PyTorch operators


def is_trace(head: bytes) -> bool:
    """`head` is the start of a file."""
    if head.startswith(SQLITE_MAGIC):
        return b"PYTORCH_API" in head or b"STRING_IDS" in head
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
        except zlib.error:
            return False
    return bool(TRACE_HEAD.match(head))


def is_database(path: Path) -> bool:
    return _head(path).startswith(SQLITE_MAGIC)


def find_traces(folder: Path) -> list[Path]:
    """A link to a file counts, unlike in an import: the user chose this folder on their machine."""
    files = (path for path in folder.rglob("*") if path.is_file())
    visible = (path for path in files if "/." not in f"/{path.relative_to(folder)}")
    return one_for_each_rank((path for path in visible if is_trace(_head(path))), folder)


def one_for_each_rank(traces: Iterable[Path], root: Path) -> list[Path]:
    """Chooses among the traces below `root`, and puts them in natural order."""
    by_folder = defaultdict(list)
    for path in sorted(traces, key=_natural_order):
        if not any(part.startswith(RAW_DATA_PREFIX) for part in path.relative_to(root).parts[:-1]):
            by_folder[path.parent].append(path)
    return [path for paths in by_folder.values() for path in _without_twins(paths)]


def _without_twins(paths: list[Path]) -> list[Path]:
    """One rank may be there as JSON, gzipped and as a database; it must count once."""
    texts = [path for path in paths if not is_database(path)]
    is_one_rank = paths[0].absolute().parent.name == OUTPUT_FOLDER
    if views := [path for path in texts if path.name.startswith("trace_view.json")]:
        paths = views if is_one_rank else texts
    elif is_one_rank:
        paths = [path for path in paths if "pytorch" in path.name] or paths
    return [path for path in paths if path.suffix != ".gz" or path.with_suffix("") not in paths]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
