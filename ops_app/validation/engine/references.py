"""The interface of a reference: a kernel, a golden script or golden files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from dashboard.phrases import Message
from ops_app.validation.engine.cases import Case, Tolerance
from ops_app.validation.engine.external.host import Stack
from ops_app.validation.engine.tensors import Tensor

Inputs = Sequence[Tensor | None]
Layered = Sequence[Tensor | Stack | None]  # the inputs of several calls at once


class Steps(NamedTuple):
    """How each element of a flat output moves when noise of a few roundings is on the inputs."""

    jumps: Tensor  # whether it crosses a step, such as a rounding boundary or a change of rank
    low: Tensor  # its least change
    high: Tensor
    travel: Tensor  # its mean absolute change


class Noise(NamedTuple):
    """The error that is natural for each element of a flat output."""

    slope: Tensor  # its change for each unit of relative noise on the inputs
    floor: Tensor  # what computing in float32 costs it
    epsilon: float  # of the dtype that a kernel may keep its intermediate values in; 0: none
    ties: Tensor | None = None  # whether it stands exactly on a step
    # These call the reference again, so they are for an output that would fail without them.
    find_steps: Callable[[], Steps | None] | None = None
    measure: "Callable[[], Noise | None] | None" = None  # set while this is only a lower bound


@dataclass(frozen=True)
class Golden:
    """The expected value of one output."""

    tensor: Tensor
    # Elements, in row order, that the operator defines. A device may leave anything elsewhere.
    defined: tuple[range, ...] | None = None  # None: all of them
    exact: bool = False  # no arithmetic is done, so every bit must match whatever the dtype
    precise: Tensor | None = None  # flat: its value before it was rounded to the output's dtype
    noise: Noise | None = None
    standard: tuple[str, Tolerance] | None = None  # what a golden script declares for it


class Reference(Protocol):
    """Both methods raise `InputError` for a case that they cannot do."""

    @property
    def label(self) -> Message:
        """Names the reference in a result."""

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        """Makes random inputs valid: fills in indices, and values that attributes supply."""

    def expect(self, case: Case, inputs: Inputs) -> Sequence[Golden | None]:
        """A golden for each output, or None for one that is not produced."""


@runtime_checkable
class Formula(Protocol):
    """A reference that can be called on other inputs than the case's, and so be calibrated."""

    # False if it is a plain formula, whose value in float64 is the truth. True if what it gives in
    # the case's own dtypes defines the operator, and is right too.
    @property
    def is_definition(self) -> bool: ...

    def evaluate(self, case: Case, inputs: Layered, layers: int = 0) -> Sequence[Tensor | None]:
        """Its outputs as it gives them. With `layers`, each has a first axis of that length."""
