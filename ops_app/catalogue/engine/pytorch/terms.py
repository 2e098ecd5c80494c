"""Expressions over a call's arguments, the chip and the torch version.

Reading torch_npu's C++ leaves these in place of values, so that the result can be stored without
the source and evaluated for each traced call.
"""

from collections.abc import Iterator

import msgspec

from dashboard.dtypes import dtype_label

MAX_TERM_SIZE = 300  # a larger term is unknown, so that merged branches cannot grow without bound


class Term(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    op: str
    value: bool | int | float | str | None = None
    operands: "tuple[Term, ...]" = ()


def constant(value: bool | int | float | str) -> Term:
    return Term("constant", value)


def unknown(source_text: str = "") -> Term:
    return Term("unknown", source_text)


def usually(name: str, holds: bool) -> Term:
    """A condition that is settled in the ordinary case. The steps of the other case are kept."""
    return Term("usually", f"{name}()", (constant(holds),))


def apply(op: str, *operands: Term) -> Term:
    return Term(op, None, operands)


TRUE, FALSE, UNKNOWN = constant(True), constant(False), unknown()
ABSENT = Term("absent")  # an empty optional, or an undefined tensor
CHIP = Term("chip")


def negation(term: Term) -> Term:
    if term.op == "constant":
        return constant(not term.value)
    return term.operands[0] if term.op == "!" else apply("!", term)


def conjunction(*terms: Term) -> Term:
    if FALSE in terms:
        return FALSE
    rest = [term for term in terms if term != TRUE]
    return apply("&&", *rest) if len(rest) > 1 else next(iter(rest), TRUE)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.op == "constant":
        return then if condition.value else otherwise
    if then == otherwise:
        return then
    if otherwise == FALSE:
        return bounded(conjunction(condition, then))
    if then == FALSE:
        return bounded(conjunction(negation(condition), otherwise))
    return bounded(apply("?", condition, then, otherwise))


def bounded(term: Term) -> Term:
    pending = [term]
    for part in pending:
        pending += part.operands
        if len(pending) > MAX_TERM_SIZE:
            return UNKNOWN
    return term


def parts(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (part := pending.pop())
        pending += part.operands


def arguments_in(term: Term) -> tuple[str, ...]:
    """The call's arguments that a value is made from, leaving out those that only choose it."""
    if term.op == "argument":
        return (str(term.value),)
    sources = term.operands[1:] if term.op == "?" else term.operands
    if term.op in ("cast", "view", "item", "host", "device", "or_else", "tensor"):
        sources = sources[:1]
    elif term.op != "?":
        return ()
    return tuple(dict.fromkeys(name for each in sources for name in arguments_in(each)))


def describe(term: Term) -> str:
    """As code, for a page: `other.dim() == 0 && !is_npu(other)`."""
    operands = [_grouped(each) for each in term.operands]
    match term.op:
        case "constant" if str(term.value).startswith("DT_"):
            return dtype_label(str(term.value))
        case "constant" | "argument" | "unknown" | "soc" | "usually":
            return "…" if term.value == "" else str(term.value)
        case "!":
            return f"!{operands[0]}"
        case "?":
            return "{} ? {} : {}".format(*operands)
        case "view" | "tensor":
            return operands[0]
        case _ if not term.op.isidentifier():
            return f" {term.op} ".join(operands)
    return f"{term.op}({', '.join(map(describe, term.operands))})" if operands else term.op


def _grouped(term: Term) -> str:
    text = describe(term)
    is_compound = " " in text if term.op == "unknown" else not term.op.isidentifier()
    return f"({text})" if is_compound and term.op != "!" else text
