"""The files that the Ascend profiler writes beside a trace."""

import re
from pathlib import Path

import msgspec

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, read_text
from dashboard.phrases import Phrase, say
from traces_app.engine.kernels import Kernel, read_kernels
from traces_app.engine.versions import is_version

MAX_INFO_BYTES = 4 * MIB
MAX_KERNEL_DETAILS_BYTES = 64 * MIB
INFO_NAME = re.compile(r"profiler_info(_\d+)?\.json")
KERNEL_DETAILS_NAME = "kernel_details.csv"
OUTPUT_FOLDER = "ASCEND_PROFILER_OUTPUT"
RELEASE = re.compile(r"\d{1,4}\.\d{1,4}\.\d{1,4}", re.ASCII)


class ProfilerInfo(msgspec.Struct, frozen=True):
    cann_version: str | None = None
    torch_npu_version: str | None = None
    rank_id: int | str | None = None

    @property
    def cann(self) -> str:
        """The profiler writes "not known" where it found none."""
        return self.cann_version if self.cann_version and is_version(self.cann_version) else ""

    @property
    def torch(self) -> str:
        """torch_npu 2.1.0.post8 goes with torch 2.1.0."""
        release = RELEASE.match(self.torch_npu_version or "")
        return release[0] if release else ""

    @property
    def rank(self) -> str:
        return "" if self.rank_id is None else str(self.rank_id)


def is_companion(path: Path) -> bool:
    return path.name == KERNEL_DETAILS_NAME or is_info(path)


def is_info(path: Path) -> bool:
    return bool(INFO_NAME.fullmatch(path.name))


def info_files(trace: Path) -> list[Path]:
    """The profiler puts its info beside its output folder; a user may put it beside the trace."""
    folder = trace.absolute().parent
    home = folder.parent if folder.name == OUTPUT_FOLDER else folder
    return sorted(filter(is_companion, home.glob("profiler_info*.json")))


def read_info(trace: Path, notices: list[Phrase]) -> ProfilerInfo:
    infos = info_files(trace)
    if not infos:
        return ProfilerInfo()
    name = infos[0].name
    try:
        text = read_text(infos[0], MAX_INFO_BYTES, name)
        info = msgspec.json.decode(text, type=ProfilerInfo, strict=False)
    except InputError as error:
        notices.append(left_out(error.problems[0]))
        return ProfilerInfo()
    except (msgspec.DecodeError, RecursionError) as error:
        notices.append(left_out(Problem(str(error), name)))
        return ProfilerInfo()
    # Among several, nothing says which one is this trace's.
    return info if len(infos) == 1 else msgspec.structs.replace(info, rank_id=None)


def read_kernel_details(trace: Path, notices: list[Phrase]) -> list[Kernel]:
    path = trace.with_name(KERNEL_DETAILS_NAME)
    if not path.is_file():
        return []
    try:
        return read_kernel_table(path)
    except InputError as error:
        notices.append(left_out(error.problems[0]))
        return []


def read_kernel_table(path: Path) -> list[Kernel]:
    return read_kernels(read_text(path, MAX_KERNEL_DETAILS_BYTES, path.name), path.name)


def left_out(problem: Problem) -> Phrase:
    cause = problem.phrase if problem.line else problem.cause
    return say("{file} is left out ({cause}).", file=problem.file, cause=cause)
