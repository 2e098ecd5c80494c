"""The results of a comparison and of a case. They are stored as JSON."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from dashboard.phrases import Message, Phrase, say

Status = Literal["passed", "failed", "error", "skipped"]


class Bin(msgspec.Struct, frozen=True):
    label: str  # "0", "2-3", "<1e-4", "NaN/Inf"
    count: int


class Heatmap(msgspec.Struct, frozen=True):
    """The tensor as rows of its last axis, in a bounded grid of cells."""

    row_starts: list[int]
    column_starts: list[int]
    wrong: list[list[int]]  # elements outside the tolerance, by row and column of the grid
    max_error: list[list[float]]  # the greatest finite relative error


class Element(msgspec.Struct, frozen=True):
    index: list[int]
    actual: str  # values are text, as JSON has neither NaN nor 64-bit integers
    golden: str
    actual_bits: str  # hexadecimal
    golden_bits: str
    error: float | None  # relative; None where it is not finite
    ulp: int | None  # None where either value is not finite
    wrong: bool  # outside the tolerance
    distance: float | None = None  # its absolute error, if the standard allows it one
    allowed: float | None = None


class Pattern(msgspec.Struct, frozen=True):
    code: str  # "tail", "column_stride", "factor", ...
    statement: Phrase


class Diagnosis(msgspec.Struct, frozen=True):
    examined: int  # fewer than were compared, where a large output that passed was sampled
    differing: int
    wrong: int
    error_histogram: list[Bin]
    ulp_histogram: list[Bin]
    heatmap: Heatmap
    worst: list[Element]
    patterns: list[Pattern]


class OutputResult(msgspec.Struct, frozen=True):
    index: int
    status: Status
    summary: Phrase
    dtype: str = ""
    shape: tuple[int, ...] = ()
    standard: str = ""
    compared: int = 0  # elements
    metrics: dict[str, float] = {}  # always finite
    limits: dict[str, float] = {}
    diagnosis: Diagnosis | None = None
    non_finite: int = 0  # of the golden's compared elements

    @property
    def caveat(self) -> Phrase | None:
        if not self.non_finite:
            return None
        return say(
            "{count} of the golden's {compared} elements ({share}) are NaN or infinite.",
            count=f"{self.non_finite:,}",
            compared=f"{self.compared:,}",
            share=f"{100 * self.non_finite / self.compared:.3g}%",
        )


class CaseResult(msgspec.Struct, frozen=True):
    name: str
    op: str
    status: Status
    message: Message = ""  # why it is an error or was skipped
    outputs: list[OutputResult] = []
    reference: Message = ""
    candidate: str = ""
    simulated: bool = False
    seed: int = 0
    given_inputs: list[int] = []  # those that came from files, not from the seed
    seconds: float = 0
    hint: Phrase | None = None  # a likely cause that is no fault of the device
    candidate_seconds: float | None = None  # of a function's call, or of a whole command
    former_status: Status | None = None  # under the default standards of 0.2.0, if asked for

    def explain(self) -> list[str]:
        """Why the case did not pass, a line at a time."""
        lines = [str(self.message)] if self.message else []
        for output in self.outputs:
            if output.status == "failed":
                lines.append(f"output {output.index}: {output.summary}")
                patterns = output.diagnosis.patterns if output.diagnosis else []
                lines += [f"output {output.index}: {pattern.statement}" for pattern in patterns]
                lines += [f"output {output.index}: {output.caveat}"] if output.caveat else []
        return [*lines, str(self.hint)] if self.hint else lines


def overall(statuses: Iterable[Status]) -> Status:
    """The worst of the statuses. If nothing was compared it is "skipped", never "passed"."""
    present = set(statuses)
    order: tuple[Status, ...] = ("error", "failed", "passed")
    return next((status for status in order if status in present), "skipped")
