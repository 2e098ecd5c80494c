"""A trace file or a profiler's folder, read into a `Trace`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from traces_app.engine.blocks import check_size
from traces_app.engine.companions import left_out, read_info, read_kernel_details
from traces_app.engine.digest import Rank, Trace
from traces_app.engine.discovery import find_traces, is_database
from traces_app.engine.json_trace import read_json_trace
from traces_app.engine.origins import Setup
from traces_app.engine.profiler_db import read_profiler_db
from traces_app.engine.recording import Recording, Shared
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
REPEATED_RANK = say(
    "A rank is there more than once, and all are added up. If these are different runs, name the"
    " folder of one."
)


def read_trace(path: Path, progress: Progress = no_progress, processes: int = 1) -> Trace:
    """`processes` is how many decode a large JSON file. It must be 1 in a Celery worker."""
    files = find_traces(path) if path.is_dir() else [path]
    if not files:
        raise InputError(NO_TRACES, str(path))
    return read_ranks([(file, str(file)) for file in files], progress, processes)


def read_ranks(
    files: Sequence[tuple[Path, str]], progress: Progress = no_progress, processes: int = 1
) -> Trace:
    """Each file, given with its name, is one rank. A bad one among good ones becomes a notice."""
    shared = Shared()
    ranks, setups, problems = [], [], []
    sizes = [path.stat().st_size for path, _ in files]

    def report(index: int, read: int) -> None:
        progress(sum(sizes[:index]) + read, sum(sizes), Path(files[index][1]).name)

    for index, (path, name) in enumerate(files):
        try:
            rank, setup = _read_rank(path, name, shared, partial(report, index), processes)
        except InputError as error:
            problems += [problem._replace(file=name) for problem in error.problems]
        else:
            ranks.append(rank)
            setups.append(setup)
    if not ranks:
        raise InputError.of(problems)
    shared.notices += [left_out(problem) for problem in problems]
    if len({rank.label for rank in ranks}) < len(ranks):
        shared.notices.append(REPEATED_RANK)
    setup = _common_setup(setups, shared.notices)
    return Trace(
        tuple(shared.names),
        tuple(shared.sites),
        _with_unique_labels(ranks),
        setup,
        tuple(shared.notices),
    )


def _read_rank(
    path: Path, name: str, shared: Shared, on_read: Callable[[int], None], processes: int
) -> tuple[Rank, Setup]:
    recording = Recording(shared)
    earlier_notices = len(shared.notices)
    if not path.is_file():
        raise InputError(
            say("is a pipe or a device; a trace is read from a file, which may be gzipped")
        )
    check_size(path.stat().st_size)
    if is_database(path):
        read_profiler_db(path, recording, on_read)
    else:
        flows = read_json_trace(path, name, recording, on_read, processes)
        flows.link(recording, partial(read_kernel_details, path, shared.notices))
    info = read_info(path, shared.notices)
    rank = recording.finish(recording.rank_id or info.rank or Path(name).name)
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
    return rank, Setup(info.cann, info.torch, recording.chip)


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
