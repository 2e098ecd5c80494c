"""What is kept of a trace, and its stored form. All times are integer nanoseconds."""

import msgspec
import numpy as np

from dashboard.files.text import digest_of
from dashboard.phrases import Phrase
from traces_app.engine.details import Details
from traces_app.engine.origins import CallSite, Setup
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers

NO_SITE = 0
NO_STEP = -1


class Track(msgspec.Struct, frozen=True):
    """One thread's operators of one rule section, in the order in which they ran."""

    thread: str
    section: str
    names: np.ndarray  # indexes into Trace.names
    starts: np.ndarray
    host: np.ndarray  # each one's duration on the host
    device: np.ndarray | None  # the total duration of the kernels that each launched
    sites: np.ndarray | None  # indexes into Trace.sites


class Step(msgspec.Struct, frozen=True):
    number: int
    start: int
    duration: int


class Rank(msgspec.Struct, frozen=True):
    label: str
    tracks: tuple[Track, ...]
    steps: tuple[Step, ...]  # by start

    @property
    def extent(self) -> int:
        """The time from its first operator to its last."""
        end = max(int(track.starts[-1] + track.host[-1]) for track in self.tracks)
        return end - min(int(track.starts[0]) for track in self.tracks)

    def step_numbers(self, times: Integers) -> Integers:
        """The number of the step that each time falls in, or NO_STEP."""
        rows = [(step.number, step.start, step.start + step.duration) for step in self.steps]
        numbers, starts, ends = np.array([(NO_STEP, -(2**63), 0), *rows], np.int64).T
        latest = np.searchsorted(starts, times, side="right") - 1
        return np.where(times < ends[latest], numbers[latest], NO_STEP)


class Trace(msgspec.Struct, frozen=True):
    names: tuple[str, ...]  # without their section's prefix
    sites: tuple[CallSite | None, ...]  # None at NO_SITE
    ranks: tuple[Rank, ...]
    setup: Setup
    notices: tuple[Phrase, ...]  # what was cut off, damaged or left out
    details: Details | None = None  # None if it was read without them, as 0.2.0 did

    @property
    def tracks(self) -> list[tuple[Rank, Track]]:
        return [(rank, track) for rank in self.ranks for track in rank.tracks]

    @property
    def operator_count(self) -> int:
        return sum(
            len(track.names) for _, track in self.tracks if track.section == OPERATOR_SECTION
        )

    @property
    def step_numbers(self) -> tuple[int, ...]:
        return tuple(sorted({step.number for rank in self.ranks for step in rank.steps}))

    @property
    def elapsed(self) -> int:
        """Summed over the ranks: the time in steps or, if it marks none, all of the time."""
        steps = [step.duration for rank in self.ranks for step in rank.steps]
        return sum(steps or (rank.extent for rank in self.ranks))

    @property
    def has_device_time(self) -> bool:
        return any(track.device is not None for _, track in self.tracks)

    @property
    def has_call_sites(self) -> bool:
        return any(track.sites is not None for _, track in self.tracks)


def fingerprint(trace: Trace) -> str:
    """The same for the same content, whatever its files were called.

    A table of kernels beside a trace does not count: with it or without, it is the same trace.
    """
    ranks = tuple(msgspec.structs.replace(rank, label="") for rank in trace.ranks)
    details = trace.details
    if details and ranks:
        details = msgspec.structs.replace(details, kernels=())
    unnamed = msgspec.structs.replace(trace, ranks=ranks, notices=(), details=details)
    return digest_of(dump_trace(unnamed))


def is_same_run(one: Trace, other: Trace) -> bool:
    """Whether they have the same operators at the same nanoseconds."""

    def operators(trace: Trace) -> list[tuple[bytes, bytes, list[str]]]:
        names = np.array(trace.names, object)
        return sorted(
            (track.starts.tobytes(), track.host.tobytes(), names[track.names].tolist())
            for _, track in trace.tracks
        )

    return operators(one) == operators(other)


def dump_trace(trace: Trace) -> bytes:
    return msgspec.msgpack.encode(trace, enc_hook=_dump_array)


def load_trace(data: bytes) -> Trace:
    return msgspec.msgpack.decode(data, type=Trace, dec_hook=_load_array)


def _dump_array(array: Integers) -> tuple[str, memoryview]:
    return array.dtype.str, np.ascontiguousarray(array).data.cast("B")


def _load_array(_: type, stored: tuple[str, bytes]) -> Integers:
    dtype, data = stored
    return np.frombuffer(data, dtype)
