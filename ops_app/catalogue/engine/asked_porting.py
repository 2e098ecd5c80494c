"""Porting where there are no two dtype matrices to compare: both chips are asked each dtype."""

from dashboard.dtypes import dtype_order
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Subject
from ops_app.catalogue.engine.losses import Loss
from ops_app.catalogue.engine.ported import Outcome, Ported
from ops_app.catalogue.engine.support import Answer
from traces_app.engine.inputs import SCALAR_TYPES

# PyTorch's dtypes, except the quantised ones.
ASKED_DTYPES = sorted((d for _, d in SCALAR_TYPES.values() if "_Q" not in d), key=dtype_order)


def port_by_asking(
    judge: Judge, subject: Subject, source: str, target: str, used: frozenset[str]
) -> Ported:
    """It compares the dtypes of the first parameter. The others are free to follow it."""

    def ask(chip: str, dtypes: dict[str, str]) -> Answer:
        return judge.answer(subject, chip, dtypes, nearest=False)

    def row(outcome: Outcome, *losses: Loss) -> Ported:
        return Ported(subject.name, outcome, None, before, after, losses, kind=subject.kind)

    before, after = ask(source, {}), ask(target, {})
    parameters = judge.parameters(subject, target)
    if not parameters:
        return row("uncompared" if after.verdict == "yes" else "unknown")
    first = parameters[0]
    refused = [d for d in used if all(ask(target, {p: d}).verdict == "no" for p in parameters)]
    verdicts = {
        dtype: (ask(source, {first: dtype}).verdict, ask(target, {first: dtype}).verdict)
        for dtype in ASKED_DTYPES
    }
    lost = {dtype for dtype, pair in verdicts.items() if pair == ("yes", "no")}.union(refused)
    losses = [Loss([first], tuple(sorted(lost, key=dtype_order)))] if lost else []
    in_use = {pair for dtype, pair in verdicts.items() if not used or dtype in used}
    if refused or ("yes", "no") in in_use:
        return row("loses", *losses)
    is_in_doubt = any(old != "no" and new != "yes" for old, new in in_use)
    if is_in_doubt or ("yes", "yes") not in in_use:
        is_there = after.verdict == "yes" and ("yes", "unknown") not in in_use
        return row("uncompared" if is_there else "unknown", *losses)
    return row("unused" if lost else "kept", *losses)
