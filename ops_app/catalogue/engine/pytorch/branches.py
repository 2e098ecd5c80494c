"""Whether a call takes one of several branches for sure, though it is not known which."""

from collections.abc import Mapping, Sequence
from itertools import product

from ops_app.catalogue.engine.pytorch.evaluation import Setting, evaluate, truth
from ops_app.catalogue.engine.pytorch.terms import UNKNOWN, Term, apply, conjunction, constant

MAX_OPEN_CONDITIONS = 8

_CONNECTIVES = ("!", "&&", "||", "?")


def one_holds(branches: Sequence[Sequence[Term]], setting: Setting) -> bool:
    """Tries every truth assignment of the conditions that cannot be evaluated."""
    open_conditions: dict[Term, str] = {}

    def abstract(term: Term) -> Term:
        if (holds := truth(evaluate(term, setting))) is not None:
            return constant(holds)
        if term.op in _CONNECTIVES:
            return apply(term.op, *map(abstract, term.operands))
        if term == UNKNOWN:  # two of these need not be the same condition
            return term
        return Term("argument", open_conditions.setdefault(term, str(len(open_conditions))))

    either = apply("||", *(abstract(conjunction(*when)) for when in branches))
    if len(open_conditions) > MAX_OPEN_CONDITIONS:
        return False
    cases: list[Mapping[str, bool]] = [
        dict(zip(open_conditions.values(), truths, strict=True))
        for truths in product((True, False), repeat=len(open_conditions))
    ]
    return all(evaluate(either, Setting(case)) for case in cases)
