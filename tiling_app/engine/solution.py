"""What the solver answers."""

from typing import Literal

import msgspec

from dashboard.phrases import Phrase

Status = Literal["optimal", "feasible", "infeasible"]


class Breach(msgspec.Struct, frozen=True):
    subject: str  # a buffer, an axis, or a constraint's text
    message: Phrase


class Evaluation(msgspec.Struct, frozen=True):
    tiling: dict[str, int]
    cost: float
    pipes: dict[str, float]
    usage: dict[str, int | float]
    broken: tuple[Breach, ...] = ()

    @property
    def bottleneck(self) -> str:
        return max(self.pipes, key=self.pipes.__getitem__)


class Obstacle(msgspec.Struct, frozen=True):
    """A reason why no tiling fits. Removing all of a solution's obstacles lets one fit."""

    constraint: str  # a buffer, or the text of constraints that cannot hold together
    message: Phrase
    limit: int | None = None
    least_capacity: int | None = None


class Solution(msgspec.Struct, frozen=True, kw_only=True):
    """Costs are model estimates. If no tiling fits, they are None and `tiling` is empty."""

    status: Status
    cost: float | None = None
    lower_bound: float | None = None  # also None if time ran out before there was a finite one
    gap: float | None = None  # (cost - lower_bound) / cost
    tiling: dict[str, int] = {}
    pipes: dict[str, float] = {}
    bottleneck: str = ""
    usage: dict[str, int | float] = {}
    alternatives: tuple[Evaluation, ...] = ()  # the next best, in order
    obstacles: tuple[Obstacle, ...] = ()
    shape: dict[str, int]
    limits: dict[str, int]
    solve_seconds: float
