"""C++'s operators on Python's numbers, by their signs. No type's range applies here."""

import operator
from collections.abc import Callable
from typing import Any


def _quotient(left: int, right: int) -> int:
    """C++ rounds towards zero, where Python rounds down."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
