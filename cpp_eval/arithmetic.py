"""Operators on numbers. What C++ leaves undefined, such as signed overflow, is refused."""

import math
import operator as python
from collections.abc import Callable

from cpp_eval.errors import CppError, overflow, undefined_result
from cpp_eval.operator_tables import COMPARISONS, ON_INTEGERS
from cpp_eval.scalars import IntegerType, common_type, promoted
from cpp_eval.values import inapplicable
from dashboard.phrases import say


def _ratio(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


_ON_FLOATS: dict[str, Callable[[float, float], float]] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "/": _ratio,
}


def binary(operator: str, left: float, right: float) -> float:
    if operator in ("<<", ">>"):
        return _shift(operator, left, right)
    common = promoted(left)
    if not (type(left) is type(right) is common.representation):
        common = common_type(left, right)
        left, right = common.cast(left), common.cast(right)
    if operator in COMPARISONS:
        return COMPARISONS[operator](left, right)
    if isinstance(common, IntegerType) and operator in ON_INTEGERS:
        if operator in ("/", "%") and right == 0:
            raise CppError(say("division by zero"))
        return _checked(common, ON_INTEGERS[operator](int(left), int(right)))
    if operator in _ON_FLOATS:
        return common.cast(_ON_FLOATS[operator](left, right))
    raise inapplicable(operator, left, right)


def unary(operator: str, operand: float) -> float:
    own = promoted(operand)
    if operator == "+":
        return own.cast(operand)
    if operator == "-":
        return _checked(own, -int(operand)) if isinstance(own, IntegerType) else own.cast(-operand)
    if operator == "~" and isinstance(operand, int):
        return own.cast(~int(operand))
    raise inapplicable(operator, operand)


def _checked(result_type: IntegerType, result: int) -> int:
    if result_type.signed and not result_type.lowest <= result <= result_type.highest:
        raise overflow(result, result_type)
    return result_type.cast(result)


def _shift(operator: str, left: float, right: float) -> float:
    own = promoted(left)
    if not (isinstance(left, int) and isinstance(right, int) and 0 <= right < own.bits):
        raise undefined_result(f"{left} {operator} {right}")
    return own.cast(left << right if operator == "<<" else left >> right)
