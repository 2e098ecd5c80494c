"""Chooses among functions of one name."""

from collections.abc import Sequence
from typing import TypeVar

from cpp_eval.errors import CppError
from cpp_eval.machine import Machine
from cpp_eval.scope import load
from cpp_eval.values import Fit, Type, describe_all
from dashboard.phrases import say

# A function, and the types that it wants for the arguments.
Candidate = TypeVar("Candidate", bound=tuple[object, Sequence[Type]])


def best_overloads(
    run: Machine, candidates: Sequence[Candidate], arguments: Sequence[object]
) -> list[Candidate]:
    """The candidates that match every argument at least as well as all the others do."""
    viable = []
    for candidate in candidates:
        types = zip(candidate[1], arguments, strict=False)
        fits = [each.fit(run, load(argument)) for each, argument in types]
        if Fit.NONE not in fits:
            viable.append((candidate, fits))
    best = [min(column) for column in zip(*(fits for _, fits in viable), strict=True)]
    return [candidate for candidate, fits in viable if fits == best]


def best_overload(
    run: Machine, name: str, candidates: Sequence[Candidate], arguments: Sequence[object]
) -> Candidate:
    """A single candidate is not checked here: converting the arguments reports any mismatch."""
    if len(candidates) != 1:
        candidates = best_overloads(run, candidates, arguments)
    if len(candidates) != 1:
        types = describe_all(arguments)
        raise CppError(say("no single form of {name} takes ({types})", name=name, types=types))
    return candidates[0]
