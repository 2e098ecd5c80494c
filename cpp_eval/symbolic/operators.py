"""Operators on diagrams. Whole numbers are exact and do not wrap; all others are free."""

import operator
from collections.abc import Callable
from functools import partial

from cpp_eval.operator_tables import COMPARISONS, ON_INTEGERS
from cpp_eval.symbolic.atoms import FALSE, TRUE, Mark, Position, Symbol
from cpp_eval.symbolic.diagrams import Atom, Value
from cpp_eval.symbolic.logic import lifted, select

_LARGEST = 1 << 64
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    **ON_INTEGERS,
    "<<": lambda a, b: a << min(b, 65),
    ">>": operator.rshift,
}


def _number(atom: Atom) -> Atom:
    return atom.number if isinstance(atom, Symbol) else atom


def _calculate(sign: str, a: Atom, b: Atom) -> Atom:
    a, b = _number(a), _number(b)
    if isinstance(a, int) and isinstance(b, int):
        try:
            result = _ARITHMETIC[sign](a, b)
        except (ZeroDivisionError, ValueError):
            return Mark.FREE
        return result if abs(result) < _LARGEST else Mark.FREE
    if isinstance(a, Position) and isinstance(b, int) and sign in "+-":
        return Position(a.items, _ARITHMETIC[sign](a.index, b))
    if sign in "&*" and 0 in (a, b):
        return 0
    return Mark.FREE


def _compare(sign: str, a: Atom, b: Atom) -> Atom:
    test = COMPARISONS[sign]
    a, b = _number(a), _number(b)
    if isinstance(a, Position) and isinstance(b, Position):
        a, b = a.index, b.index
    if isinstance(a, int) and isinstance(b, int):
        return int(test(a, b))
    if Mark.FREE in (a, b):
        return Mark.FREE
    if isinstance(a, bytes) and isinstance(b, bytes):
        return int(test((a > b) - (a < b), 0))
    # A positive number, or an object's address, beside zero.
    if isinstance(b, int) and b <= 0:
        return int(test(1, b))
    if isinstance(a, int) and a <= 0:
        return int(test(a, 1))
    if Mark.POSITIVE in (a, b) and (sign, 1) in (("<", b), (">=", b), (">", a), ("<=", a)):
        return int("=" in sign)
    return Mark.FREE


BINARY = {sign: lifted(partial(_calculate, sign)) for sign in _ARITHMETIC} | {
    sign: lifted(partial(_compare, sign)) for sign in COMPARISONS
}
equal = BINARY["=="]


def as_bool(value: Value) -> Value:
    return select[value, TRUE, FALSE]


def negation(value: Value) -> Value:
    return select[value, FALSE, TRUE]
