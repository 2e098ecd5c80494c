"""Formulas computed on single numbers. It needs no NumPy, which `opatlas tile` never loads.

A step that divides by zero, overflows or has no value gives NaN, and so does all that uses it.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache

from tiling_app.engine.expressions import Expr, Op, walk

FUNCTIONS: dict[Op, Callable[..., float]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.POWER: math.pow,
    Op.MOD: operator.mod,
    Op.MIN: min,
    Op.MAX: max,
    Op.CEIL: math.ceil,
    Op.FLOOR: math.floor,
    Op.ABS: abs,
    Op.LOG: math.log,
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.EQUAL: operator.eq,
    Op.UNEQUAL: operator.ne,
}


def compute(node: Expr, known: Mapping[Expr, float]) -> float:
    """One step, from the values of its arguments."""
    if not node.args:
        return node.value
    args = [known[arg] for arg in node.args]
    if node.op is Op.IF:  # the branch that is not taken may have no value
        return math.nan if math.isnan(args[0]) else args[1] if args[0] else args[2]
    if math.isnan(args[0]) or math.isnan(args[-1]):
        return math.nan
    try:
        result = float(FUNCTIONS[node.op](*args))
    except (ArithmeticError, ValueError):
        return math.nan
    return result if math.isfinite(result) else math.nan


def values_of(formulas: tuple[Expr, ...], values: Mapping[str, float]) -> list[float]:
    known: dict[Expr, float] = {}
    for node in _steps(formulas):
        known[node] = float(values[node.name]) if node.name else compute(node, known)
    return [known[formula] for formula in formulas]


@lru_cache(maxsize=64)
def _steps(formulas: tuple[Expr, ...]) -> list[Expr]:
    """Cached, because a sweep computes the same formulas for every shape."""
    return walk(formulas)
