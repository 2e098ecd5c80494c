"""The interface of a reference: a kernel, a golden script or golden files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dashboard.phrases import Message
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external.host import Stack
from ops_app.validation.engine.tensors import Tensor

Inputs = Sequence[Tensor | None]
Layered = Sequence[Tensor | Stack | None]  # the inputs of several calls at once


@dataclass(frozen=True)
class Golden:
    """The expected value of one output."""

    tensor: Tensor
    # Elements, in row order, that the operator defines. A device may leave anything elsewhere.
    defined: tuple[range, ...] | None = None  # None: all of them
    exact: bool = False  # no arithmetic is done, so every bit must match whatever the dtype


class Reference(Protocol):
    """Both methods raise `InputError` for a case that they cannot do."""

    @property
    def label(self) -> Message:
        """Names the reference in a result."""

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        """Makes random inputs valid: fills in indices, and values that attributes supply."""

    def expect(self, case: Case, inputs: Inputs) -> Sequence[Golden | None]:
        """A golden for each output, or None for one that is not produced."""
