"""What an NPU does with one call, and the questions that this leaves for the aclnn layer."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from dashboard.phrases import Phrase
from ops_app.catalogue.engine.pytorch.values import Source
from traces_app.engine.inputs import Value

Outcome = Literal["api", "no_kernel", "acl_op", "cpu", "refused", "unknown"]
# Of two things that a call surely does, the one that matters more to its user comes first.
_WORST_FIRST: tuple[Outcome, ...] = ("refused", "cpu", "api", "acl_op", "no_kernel")


class Question(msgspec.Struct, frozen=True):
    """One call of an aclnn API. Positions count from 0, as in its GetWorkspaceSize function."""

    api: str
    source: Source
    dtypes: dict[int, str] = {}  # of tensors, lists of tensors, and arguments that are a dtype
    scalars: dict[int, str] = {}  # the dtypes of aclScalar arguments
    values: dict[int, Value] = {}
    absent: tuple[int, ...] = ()  # optional arguments that are left out
    origins: dict[int, str] = {}  # the PyTorch argument that is passed there
    is_certain: bool = True  # false if it depends on something that is not known


class Plan(msgspec.Struct, frozen=True):
    name: str
    overload: str | None
    outcome: Outcome
    questions: tuple[Question, ...] = ()
    is_complete: bool = True  # false if the call may also do something that has no question here
    reason: Phrase | None = None
    source: Source | None = None
    kernels: tuple[str, ...] = ()  # those that the acl_op path launches


def combined(
    name: str,
    overload: str | None,
    parts: Sequence[tuple[Plan, bool]],
    source: Source | None = None,
) -> Plan:
    """The plan of a call that does several things, each of them surely or only perhaps."""
    questions: list[Question] = []
    for part, is_sure in parts:
        asked = (q if is_sure else replace(q, is_certain=False) for q in part.questions)
        questions += [question for question in asked if question not in questions]
    kernels = tuple(dict.fromkeys(kernel for part, _ in parts for kernel in part.kernels))
    # An error that only may be raised is left out: most such checks are of shapes and values.
    work = [
        (part, is_sure)
        for part, is_sure in parts
        if part.outcome != "no_kernel" and (is_sure or part.outcome != "refused")
    ]
    outcomes = {part.outcome for part, is_sure in work if is_sure or part.outcome == "api"}
    if {part.outcome for part, _ in work} == {"acl_op"}:
        outcomes = {"acl_op"}
    fallback: Outcome = "unknown" if work else "no_kernel"
    outcome = next((each for each in _WORST_FIRST if each in outcomes), fallback)
    others = [part for part, _ in work if part.outcome != outcome or not part.is_complete]
    alike = [part for part, is_sure in work if part.outcome == outcome and is_sure]
    telling = next(iter(others if outcome in ("api", "unknown") and others else alike), None)
    return Plan(
        name,
        overload,
        outcome,
        tuple(questions),
        outcome in ("refused", "cpu") or not (others or outcome == "unknown"),
        telling.reason if telling else None,
        (telling.source if telling and outcome != "api" else None) or source,
        kernels,
    )
