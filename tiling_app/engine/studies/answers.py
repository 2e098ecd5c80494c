"""What the studies answer. They stand apart from the work, so that showing one loads no NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from dashboard.phrases import Message
from tiling_app.engine.solution import Solution
from tiling_app.engine.studies.shapes import Sizes

GROWTHS = (1.25, 2.0, 4.0)
DEFAULT_TILINGS = 8
MAX_TILINGS = 32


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

    parts: dict[int, Sequence[Sizes]]  # by the place of each one's first shape
    is_quick: bool  # whether all of it takes less than a part's time


class Choice(msgspec.Struct, frozen=True):
    """With no tilings, `count` of them cannot serve every shape."""

    count: int
    tilings: list[Sizes]
    worst_loss: float | None
    mean_loss: float | None
    is_proven: bool  # that no other candidates have a lower worst loss
    candidates: int

    @property
    def summary(self) -> dict[str, object]:
        return {"k": self.count, "worst_loss": self.worst_loss, "mean_loss": self.mean_loss}


class Coefficient(msgspec.Struct, frozen=True):
    before: float
    after: float
    is_informed: bool  # whether any fitted row's prediction depends on it


class Errors(msgspec.Struct, frozen=True):
    """Of predicted against measured, as shares of the measured."""

    mean: float
    worst: float


class Fit(msgspec.Struct, frozen=True):
    """The errors before are those of the model as it was, times the factor that suits it best."""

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
    def is_worse(self) -> bool:
        return self.held_back_after.mean > self.held_back_before.mean
