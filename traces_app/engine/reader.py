"""A trace file or a profiler's folder, read into a `Trace`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import msgspec

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from traces_app.engine.blocks import check_size
from traces_app.engine.collector import Collector, RankRead, Shared
from traces_app.engine.companions import left_out, read_info, read_kernel_details, read_kernel_table
from traces_app.engine.details import Details
from traces_app.engine.digest import Rank, Trace
from traces_app.engine.discovery import find_traces, is_database, is_kernel_file, is_recording
from traces_app.engine.json_trace import read_json_trace
from traces_app.engine.kernels import Kernel, group_kernels
from traces_app.engine.origins import Setup
from traces_app.engine.profiler_db import read_profiler_db
from traces_app.engine.recording import read_recording
from traces_app.engine.sections import OPERATOR_SECTION

NO_OPERATORS = say(
    "has no operator events (aten::…). Profile again with ProfilerActivity.CPU among the "
    "activities, and call prof.step() often enough to reach the schedule's active steps; "
    "with_stack=True adds call sites"
)
NO_TRACES = say(
    "holds no trace. Expected ASCEND_PROFILER_OUTPUT/trace_view.json, "
    "ascend_pytorch_profiler.db or a PyTorch JSON trace; for raw profiler data, run "
    "torch_npu.profiler.profiler.analyse on the folder first"
)
ONLY_KERNELS = say(
    "lists kernels, but not the calls that launched them; name trace_view.json or the .db"
)
REPEATED_RANK = say(
    "A rank is there more than once, and all are added up. If these are different runs, name the"
    " folder of one."
)


def read_trace(
    path: Path,
    progress: Progress = no_progress,
    processes: int = 1,
    *,
    details: bool = False,
    kernels: bool = True,
) -> Trace:
    """`processes` is how many decode a large JSON file. It must be 1 in a Celery worker.

    `details` fills `Trace.details`, which takes longer; `kernels=False` leaves the kernels out of
    them. Without kernels, the trace has at least one rank.
    """
    files = find_traces(path) if path.is_dir() else [path]
    if not files:
        raise InputError(NO_TRACES, str(path))
    shared = Shared(details, details and kernels)
    return _read_files([(file, str(file)) for file in files], shared, progress, processes)


def read_ranks(files: Sequence[tuple[Path, str]], progress: Progress = no_progress) -> Trace:
    """All that there is to keep of the files of one run, each given with its name."""
    return _read_files(files, Shared(with_details=True, with_kernels=True), progress, processes=1)


def _read_files(
    files: Sequence[tuple[Path, str]], shared: Shared, progress: Progress, processes: int
) -> Trace:
    """A bad file among good ones becomes a notice."""
    reads: list[RankRead] = []
    problems = []
    sizes = [path.stat().st_size for path, _ in files]

    def report(index: int, read: int) -> None:
        progress(sum(sizes[:index]) + read, sum(sizes), Path(files[index][1]).name)

    for index, (path, name) in enumerate(files):
        try:
            reads += _read_file(path, name, shared, partial(report, index), processes)
        except InputError as error:
            problems += [problem._replace(file=name) for problem in error.problems]
    if not reads:
        raise InputError.of(problems)
    shared.notices += [left_out(problem) for problem in problems]
    ranks = [read.rank for read in reads if read.rank]
    if len({rank.label for rank in ranks}) < len(ranks):
        shared.notices.append(REPEATED_RANK)
    setup = _common_setup([read.setup for read in reads], shared.notices)
    sites, details = tuple(shared.sites), None
    if shared.with_details:
        logs = tuple(read.log for read in reads if read.log)
        kernels = group_kernels(kernel for read in reads for kernel in read.kernels)
        details = Details(tuple(shared.trees.calls), sites, logs, kernels)
    return Trace(
        tuple(shared.names),
        sites,
        _with_unique_labels(ranks),
        setup,
        tuple(shared.notices),
        details,
    )


def _read_file(
    path: Path, name: str, shared: Shared, on_read: Callable[[int], None], processes: int
) -> list[RankRead]:
    if not path.is_file():
        raise InputError(
            say("is a pipe or a device; a trace is read from a file, which may be gzipped")
        )
    check_size(path.stat().st_size)
    if is_recording(path):
        return read_recording(path, name, shared, on_read)
    return [_read_rank(path, name, shared, on_read, processes)]


def _read_rank(
    path: Path, name: str, shared: Shared, on_read: Callable[[int], None], processes: int
) -> RankRead:
    collector = Collector(shared)
    earlier_notices = len(shared.notices)
    if is_kernel_file(path):
        collector.kernels = _read_kernels_alone(path, shared)
    elif is_database(path):
        read_profiler_db(path, collector, on_read)
    else:
        flows = read_json_trace(path, name, collector, on_read, processes)
        kernels_beside = cache(partial(read_kernel_details, path, shared.notices))
        flows.link(collector, kernels_beside)
        collector.kernels = kernels_beside() if shared.with_kernels else []
    info = read_info(path, shared.notices)
    setup = Setup(info.cann, info.torch, collector.chip)
    rank, log = collector.finish(collector.rank_id or info.rank or Path(name).name)
    if not rank.tracks and collector.kernels:
        return RankRead(None, None, collector.kernels, setup)
    if not rank.tracks:
        cause = NO_OPERATORS
        for notice in shared.notices[earlier_notices:]:
            cause = say("{sentence}. {next}", sentence=cause, next=notice)
        raise InputError(cause)
    if not any(track.section == OPERATOR_SECTION for track in rank.tracks):
        shared.notices.append(
            say(
                "{file} has no aten:: events, so most rules cannot match. Profile again with"
                " ProfilerActivity.CPU among the activities.",
                file=name,
            )
        )
    return RankRead(rank, log, collector.kernels, setup)


def _read_kernels_alone(path: Path, shared: Shared) -> list[Kernel]:
    if not shared.with_kernels:
        raise InputError(ONLY_KERNELS)
    kernels = [kernel for kernel in read_kernel_table(path) if kernel.duration is not None]
    if not kernels:
        raise InputError(say("lists no kernel with its duration"))
    return kernels


def _with_unique_labels(ranks: list[Rank]) -> tuple[Rank, ...]:
    """Several files may claim one rank, or share a name."""
    seen: Counter[str] = Counter()
    unique = []
    for rank in ranks:
        seen[rank.label] += 1
        suffix = f" ({seen[rank.label]})" if seen[rank.label] > 1 else ""
        unique.append(msgspec.structs.replace(rank, label=rank.label + suffix))
    return tuple(unique)


def _common_setup(setups: list[Setup], notices: list[Phrase]) -> Setup:
    chosen = []
    for values in zip(*map(msgspec.structs.astuple, setups), strict=True):
        known = list(dict.fromkeys(filter(None, values)))
        if len(known) > 1:
            notices.append(
                say(
                    "The ranks differ in their set-up ({values}). The first is taken.",
                    values=", ".join(known),
                )
            )
        chosen.append(known[0] if known else "")
    return Setup(*chosen)
