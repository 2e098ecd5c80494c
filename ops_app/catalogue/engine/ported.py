"""The rows of porting reports: on a list of operators, and on a trace's calls."""

from collections.abc import Sequence
from typing import Literal, get_args

import msgspec

from dashboard.dtypes import dtype_label
from dashboard.phrases import Phrase
from ops_app.catalogue.engine.losses import Loss
from ops_app.catalogue.engine.nearest import CAST_API, CAST_ON_HOST
from ops_app.catalogue.engine.request import Cast
from ops_app.catalogue.engine.support import Answer, Kind
from ops_app.catalogue.engine.support import Outcome as CallOutcome
from traces_app.engine.origins import CallSite

Outcome = Literal[
    "loses",  # the target lacks a dtype, a combination of dtypes, or a parameter
    "crossed",  # the target is not declared, and the README crosses it out
    "formats",  # the target takes every dtype, but lacks a format
    "unknown",  # nothing says whether the target has the operator, or takes a dtype in use
    "unlisted",  # the release has no operator of this name
    "uncompared",  # the target has it, but one of the two chips has no matrix
    "unused",  # the target lacks signatures, but each needs a dtype that the model does not use
    "kept",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)  # in the order of a report
COMPARED: tuple[Outcome, ...] = ("loses", "formats", "unused", "kept")


class Ported(msgspec.Struct, frozen=True, gc=False):
    operator: str
    outcome: Outcome
    share: float | None = None  # of the device time in a profile, from 0 to 1
    source: Answer | None = None
    target: Answer | None = None
    losses: Sequence[Loss] = ()
    lost_signatures: Sequence[str] = ()  # of dtypes alone, each written out
    lost_parameters: Sequence[str] = ()
    target_dtypes: Sequence[str] = ()  # shown where the source has no matrix to compare
    used_dtypes: Sequence[str] = ()  # none, if the list does not say
    listed_as: str | None = None  # the API or kernel that was taken to stand for it
    kind: Kind = "operator"

    @property
    def loses_only_combinations(self) -> bool:
        return bool(self.lost_signatures) and not any(loss.dtypes for loss in self.losses)

    @property
    def lost_text(self) -> str:
        parameters = (f"no parameter {name}" for name in self.lost_parameters)
        combinations = self.lost_signatures if self.loses_only_combinations else ()
        return "; ".join((*map(str, self.losses), *parameters, *combinations))


class PortedCall(msgspec.Struct, frozen=True):
    """All the calls of one name and dtypes that have one outcome."""

    name: str  # what the NPU is asked for, such as aten::_to_copy
    count: int
    outcome: CallOutcome
    dtypes: Sequence[str]  # of its tensors, each once; none if the trace does not tell them
    called_as: Sequence[str]  # what the program called, where that differs, such as aten::to
    sites: Sequence[CallSite]  # the commonest first
    answer: Answer

    @property
    def casts(self) -> Sequence[Cast]:
        """To the nearest dtypes with which it does better."""
        return self.answer.nearest[0].casts if self.answer.nearest else ()

    @property
    def is_a_cast(self) -> bool:
        """True if it is a cast that the chip refuses, so that another there would be no help."""
        return self.outcome == "fails" and getattr(self.answer.reason, "name", "") == CAST_API

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(map(dtype_label, self.dtypes))})".removesuffix("()")

    @property
    def advice(self) -> str:
        if not self.casts:
            return str(self.answer.reason.message if self.answer.reason else "")
        return f"Cast {'; '.join(map(str, self.casts))}" + f". {CAST_ON_HOST}" * self.is_a_cast


class TracePort(msgspec.Struct, frozen=True):
    chip: str
    counts: dict[CallOutcome, int]  # of single calls
    calls: list[PortedCall]  # the worst outcome first, and then the commonest
    notices: list[Phrase]  # what would give more answers, or cure many failures at once
