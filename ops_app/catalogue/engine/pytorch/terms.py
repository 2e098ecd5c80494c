"""Expressions over a call's arguments, the chip and the torch version.

Reading torch_npu's C++ leaves these in place of values, so that the result can be stored without
the source and evaluated for each traced call.
"""

from collections.abc import Iterator

import msgspec

from dashboard.dtypes import dtype_label

MAX_TERM_SIZE = 300  # a larger term is unknown, so that merged branches cannot grow without bound


class Term(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    op: str
    value: bool | int | float | str | None = None
    operands: "tuple[Term, ...]" = ()


def constant(value: bool | int | float | str) -> Term:
    return Term("constant", value)


def unknown(source_text: str = "") -> Term:
    return Term("unknown", source_text)


def usually(name: str, holds: bool) -> Term:
    """A condition that `library` assumes to hold or fail. Both of its branches are kept."""
    return Term("usually", f"{name}()", (constant(holds),))


def apply(op: str, *operands: Term) -> Term:
    return Term(op, None, operands)


TRUE, FALSE, UNKNOWN = constant(True), constant(False), unknown()
ABSENT = Term("absent")  # an empty optional, or an undefined tensor
CHIP = Term("chip")
_WRAPPERS = ("cast", "reinterpret", "view", "item", "host", "device", "or_else", "tensor", "list")


def negation(term: Term) -> Term:
    if term.op == "constant":
        return constant(not term.value)
    return term.operands[0] if term.op == "!" else apply("!", term)


def conjunction(*terms: Term) -> Term:
    if FALSE in terms:
        return FALSE
    flat = (each for term in terms for each in (term.operands if term.op == "&&" else [term]))
    rest = [term for term in flat if term != TRUE]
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


def bounded(term: Term, limit: int = MAX_TERM_SIZE) -> Term:
    """A condition that is too large keeps its smaller operands, which may still decide it."""
    pending = [term]
    for part in pending:
        pending += part.operands
        if len(pending) > limit:
            break
    else:
        return term
    if term.op not in ("!", "&&", "||") or limit <= len(term.operands):
        return UNKNOWN
    share = (limit - 1) // len(term.operands)
    return apply(term.op, *(bounded(each, share) for each in term.operands))


def parts(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (part := pending.pop())
        pending += part.operands


def _origins(term: Term) -> Iterator[Term]:
    """The term, and those that its value is made from, leaving out any that only choose it."""
    yield term
    if term.op == "?" or term.op in _WRAPPERS:
        for operand in term.operands[1:] if term.op == "?" else term.operands[:1]:
            yield from _origins(operand)


def arguments_in(term: Term) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(each.value) for each in _origins(term) if each.op == "argument"))


def casts_in(term: Term) -> list[Term]:
    return [each.operands[1] for each in _origins(term) if each.op == "cast"]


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
        case "dtype" if term.operands[0].op in ("constant", "dtype"):
            return operands[0]
        case "view" | "tensor":
            return operands[0]
        case _ if not term.op.isidentifier():
            return f" {term.op} ".join(operands)
    return f"{term.op}({', '.join(map(describe, term.operands))})" if operands else term.op


def _grouped(term: Term) -> str:
    text = describe(term)
    is_compound = " " in text if term.op == "unknown" else not term.op.isidentifier()
    return f"({text})" if is_compound and term.op != "!" else text
