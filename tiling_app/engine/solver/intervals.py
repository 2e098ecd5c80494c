"""Interval arithmetic, done on the graph: it gives formulas for the ends of a formula's range.

Rounded +, -, * and / are monotone, so the same operations on the ends enclose the doubles that
the formula really computes, with no outward rounding. Only pow and log are padded. Both ends are
NaN over a box in which the formula may have no value.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from tiling_app.engine.expressions import (
    Expr,
    Op,
    apply,
    ceil,
    choose,
    floor,
    log,
    maximum,
    minimum,
    symbol,
    walk,
)
from tiling_app.engine.program import FUNCTIONS, run_guarded

LIBRARY_ERROR = 2.0**-48  # relative; well above that of NumPy's pow and log
NEAR_UNDERFLOW = 1e-280


def low_name(name: str) -> str:
    return f"low {name}"


def high_name(name: str) -> str:
    return f"high {name}"


class Interval(NamedTuple):
    low: Expr
    high: Expr
    least: float = math.nan  # the values of `low` and `high` over the whole domain
    most: float = math.nan
    may_underflow: bool = False  # in any step; then the order of steps can move more than last bits

    @property
    def non_negative(self) -> bool:
        return self.least >= 0

    @property
    def non_zero(self) -> bool:
        return self.least > 0 or self.most < 0


class Intervals:
    """`intervals[formula]` holds for any box inside the domain, whose signs keep it short.

    With `ordered`, it holds only where each pair has `left <= right`.
    """

    def __init__(
        self,
        domain: Mapping[str, tuple[float, float]],
        fixed: Mapping[str, float],
        ordered: Collection[tuple[Expr, ...]] = (),
    ) -> None:
        self.varying = frozenset(domain)
        self._ordered = ordered
        self._values = {symbol(name): float(value) for name, value in fixed.items()}
        self._known: dict[Expr, Interval] = {}
        for name, (least, most) in domain.items():
            low, high = symbol(low_name(name)), symbol(high_name(name))
            self._values |= {low: least, high: most}
            self._known[symbol(name)] = Interval(low, high, least, most)

    def __getitem__(self, formula: Expr) -> Interval:
        if formula not in self._known:
            with np.errstate(all="ignore"):
                for node in walk([formula], self._known.__contains__):
                    ends = self._enclose(node)
                    is_tiny = any(0 < abs(end) < NEAR_UNDERFLOW for end in (ends.least, ends.most))
                    if is_tiny or any(self[arg].may_underflow for arg in node.args):
                        ends = ends._replace(may_underflow=True)
                    self._known[node] = ends
        return self._known[formula]

    def deciding(self, node: Expr) -> Expr | None:
        """The argument that a min, max or if takes throughout the domain, if there is one."""
        if node.op is Op.IF:
            condition = self[node.args[0]]
            if condition.non_zero or condition.least == condition.most:
                return node.args[1 if condition.non_zero else 2]
        if node.op in (Op.MIN, Op.MAX):
            for small, large in (node.args, node.args[::-1]):
                if self[small].most <= self[large].least:
                    return small if node.op is Op.MIN else large
        return None

    def _enclose(self, node: Expr) -> Interval:
        if self.varying.isdisjoint(node.symbols):
            return Interval(node, node, self._value(node), self._value(node))
        if decided := self.deciding(node):
            return self[decided]
        low, high, *_ = _ends(node.op, *(self[arg] for arg in node.args))
        if (implied := self._implied_least(node)) is not None:
            low, high = maximum(low, implied), maximum(high, implied)
        least, most = self._value(low), self._value(high)
        if math.isnan(least) or math.isnan(most):
            return Interval(low + 0 * high, high + 0 * low)
        return Interval(low, high, least, most)

    def _implied_least(self, node: Expr) -> float | None:
        """Without it, `1 / floor(a / b)` might have no value in every box that meets `a == b`."""
        if node.args[::-1] in self._ordered:
            if node.op is Op.SUBTRACT:
                return 0
            if node.op is Op.DIVIDE and self[node.args[1]].least > 0:
                return 1
        return None

    def _value(self, formula: Expr) -> float:
        for node in walk([formula], self._values.__contains__):
            args = [self._values[arg] for arg in node.args]
            self._values[node] = float(
                run_guarded(FUNCTIONS[node.op], *args) if args else node.value
            )
        return self._values[formula]


def _ends(op: Op, *args: Interval) -> Interval:
    a, b = args[0], args[-1]
    match op:
        case Op.SUBTRACT:
            return Interval(a.low - b.high, a.high - b.low)
        case Op.MULTIPLY if not (a.non_negative and b.non_negative):
            return _corners(op, a, b)
        case Op.DIVIDE if a.non_negative and b.least > 0:
            return Interval(a.low / b.high, a.high / b.low)
        case Op.DIVIDE:
            return _unless_zero(b, _corners(op, a, b))
        case Op.MOD:
            return _unless_zero(b, _remainder(a, b))
        case Op.POWER:
            return _padded(_power(a, b))
        case Op.LOG:
            return _padded(Interval(log(a.low), log(a.high)))
        case Op.ABS:
            return Interval(maximum(a.low, -a.high, 0), maximum(-a.low, a.high))
        case Op.LESS | Op.AT_MOST:
            return Interval(apply(op, a.high, b.low), apply(op, a.low, b.high))
        case Op.EQUAL | Op.UNEQUAL:
            gap = _ends(Op.ABS, _ends(Op.SUBTRACT, a, b))
            farthest, nearest = apply(op, gap.high, 0), apply(op, gap.low, 0)
            return Interval(farthest, nearest) if op is Op.EQUAL else Interval(nearest, farthest)
        case Op.IF:
            return branches(a if a.non_negative else _ends(Op.ABS, a), args[1], b)
    # The rest rise with every argument.
    return Interval(apply(op, *(arg.low for arg in args)), apply(op, *(arg.high for arg in args)))


def branches(condition: Interval, then: Interval, otherwise: Interval) -> Interval:
    """Of an if whose condition is never negative."""

    def end(either: Op, a: Expr, b: Expr) -> Expr:
        return choose(condition.low, a, choose(condition.high, apply(either, a, b), b))

    return Interval(end(Op.MIN, then.low, otherwise.low), end(Op.MAX, then.high, otherwise.high))


def _corners(op: Op, a: Interval, b: Interval) -> Interval:
    corners = dict.fromkeys(apply(op, x, y) for x in (a.low, a.high) for y in (b.low, b.high))
    return Interval(minimum(*corners), maximum(*corners))


def _unless_zero(divisor: Interval, result: Interval) -> Interval:
    if divisor.non_zero:
        return result
    zero_or_nan = 0 * log(maximum(divisor.low, -divisor.high))
    return Interval(result.low + zero_or_nan, result.high + zero_or_nan)


def _remainder(a: Interval, b: Interval) -> Interval:
    """A remainder is computed exactly, and is monotone for as long as the quotient stays."""
    is_wide = ceil(minimum((a.high - a.low) + (b.high - b.low), 1))
    if not (a.non_negative and b.least > 0):
        exact = (a.low % b.low) * (1 - is_wide)
        return Interval(exact + is_wide * minimum(b.low, 0), exact + is_wide * maximum(b.high, 0))
    fewest = floor(a.low / b.high * (1 - LIBRARY_ERROR))  # the division may have rounded up
    wraps = minimum(floor(a.high / b.low) - fewest, is_wide)
    return Interval(
        (a.low % b.high) * (1 - wraps), maximum(a.high % b.low, wraps * minimum(a.high, b.high))
    )


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.least > 0:
        return _corners(Op.POWER, base, exponent)
    if exponent.least != exponent.most:
        zero_or_nan = 0 * log(base.low)
        low, high, *_ = _corners(Op.POWER, base, exponent)
        return Interval(low + zero_or_nan, high + zero_or_nan)
    # A fixed power is monotone on each side of zero. A negative base may make it NaN, rightly.
    monotone = _ends(Op.ABS, base) if exponent.least % 2 == 0 else base
    result = _corners(Op.POWER, monotone, exponent)
    return _unless_zero(base, result) if exponent.least < 0 else result


def _padded(ends: Interval) -> Interval:
    low, high, *_ = ends
    return Interval(low - abs(low) * LIBRARY_ERROR, high + abs(high) * LIBRARY_ERROR)
