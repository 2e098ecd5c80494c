"""What the studies answer. Kept apart from the computing, so that a page loads no NumPy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from dashboard.phrases import Message, Phrase, say
from tiling_app.engine.solution import Solution
from tiling_app.engine.studies.shapes import Sizes

GROWTHS = (1.25, 2.0, 4.0)
DEFAULT_TILINGS = 8
MAX_TILINGS = 32
MAX_FIT_ERROR = 0.3  # the mean error above which a fitted model is not saved


class Trial(msgspec.Struct, frozen=True):
    """The same shape under other limits: its solution, or why there is none."""

    limits: dict[str, int]
    solution: Solution | None = None
    problem: Message = ""


class Explanation(msgspec.Struct, frozen=True):
    solution: Solution
    larger_buffers: dict[str, tuple[Trial, ...]]  # one for each of GROWTHS
    chips: dict[str, Trial]


class Landscape(msgspec.Struct, frozen=True):
    """The grids have a row for each of `ys`."""

    x: str
    y: str  # "" for a model with one searched size; `ys` is then [0]
    xs: list[int]
    ys: list[int]
    costs: list[list[float | None]]  # None where the tiling is not feasible
    overflows: list[list[str]]  # the first buffer over its limit; "" if none is


class Split(NamedTuple):
    """A sweep, cut up for workers to share."""

    parts: dict[int, Sequence[Sizes]]  # by the index of each one's first shape
    is_quick: bool  # whether the whole sweep takes less time than one full part


class Choice(msgspec.Struct, frozen=True):
    """The best `count` tilings for a sweep. It has none if so few cannot fit every shape."""

    count: int
    tilings: list[Sizes]
    worst_loss: float | None
    mean_loss: float | None
    is_proven: bool  # that no other candidates have a lower worst loss
    candidates: int

    @property
    def summary(self) -> dict[str, object]:
        return {"k": self.count, "worst_loss": self.worst_loss, "mean_loss": self.mean_loss}


class Coverage(NamedTuple):
    """What an exported lookup loses over its whole range, against each shape's best tiling."""

    worst_loss: float
    checked: int  # shapes
    unanswered: int  # those of them that have a tiling, but none in the lookup
    is_exact: bool  # whether the checked shapes stand for every shape in the range

    @property
    def stated_loss(self) -> float:
        return math.ceil(round(self.worst_loss * 1000, 6)) / 1000

    @property
    def statement(self) -> str:
        scope = "every shape" if self.is_exact else f"a sample of {self.checked:,} shapes"
        text = (
            f"Worst estimated loss against the best tiling: {self.stated_loss:.1%}, over {scope}."
        )
        if self.unanswered:
            text += f" No tiling here fits {self.unanswered:,} of the {self.checked:,} checked."
        return text


class Coefficient(msgspec.Struct, frozen=True):
    before: float
    after: float
    is_informed: bool  # whether any fitted row's prediction depends on it
    is_confounded: bool = False  # whether the rows cannot tell its effect from other coefficients'


class Errors(msgspec.Struct, frozen=True):
    """Relative errors of the predicted times."""

    mean: float
    worst: float


class Fit(msgspec.Struct, frozen=True):
    """The errors "before" are those of the model as it was, in the unit of the times."""

    definition: str  # the fitted model's YAML form
    coefficients: dict[str, Coefficient]
    predicted: list[float]  # one for each measurement
    is_held_back: list[bool]
    fitted_before: Errors
    fitted_after: Errors
    held_back_before: Errors
    held_back_after: Errors

    @property
    def held_back(self) -> tuple[int, Errors, Errors]:
        """How many rows, and their errors before and after."""
        return sum(self.is_held_back), self.held_back_before, self.held_back_after

    @property
    def fitted(self) -> tuple[int, Errors, Errors]:
        return self.is_held_back.count(False), self.fitted_before, self.fitted_after

    @property
    def objection(self) -> Phrase | None:
        """Why the fitted model must not be saved, if there is a reason."""
        before, after = self.held_back_before.mean, self.held_back_after.mean
        if (error := max(after, self.fitted_after.mean)) > MAX_FIT_ERROR:
            return say(
                "the fit is {error:.0%} off on average, so the model does not describe these "
                "times: check the rows and the pipes' formulas",
                error=error,
            )
        if after > 1.25 * before + 0.01:  # less than this is the luck of a few held-back rows
            return say("the fit is worse than the model was on the held-back rows: measure more")
        return None
