"""Interval arithmetic, done on the graph: it gives formulas for the ends of a formula's range.

Rounded +, -, * and / are monotone, so the same operations on the ends enclose the doubles that
the formula really computes, with no outward rounding. Only pow and log are padded. Both ends are
NaN over a box in which the formula may have no value.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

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
from tiling_app.engine.solver.facts import TINIEST, Facts

LIBRARY_ERROR = 2.0**-48  # relative; well above that of the C library's pow and log
NEAR_UNDERFLOW = 1e-280
KEEPS_WHOLE = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.MIN, Op.MAX, Op.MOD, Op.ABS)


def low_name(name: str) -> str:
    return f"low {name}"


def high_name(name: str) -> str:
    return f"high {name}"


class Interval(NamedTuple):
    low: Expr
    high: Expr


class Intervals:
    """`intervals[formula]` holds for any box inside the whole one, whose ends `facts` knows.

    With `ordered`, it holds only where each pair has `left <= right`.
    """

    def __init__(
        self, sizes: Iterable[str], facts: Facts, ordered: Collection[tuple[Expr, ...]] = ()
    ) -> None:
        self.varying = frozenset(sizes)
        self.facts = facts
        self._ordered = ordered
        self._lows = frozenset(map(low_name, self.varying))
        self._underflows: dict[Expr, bool] = {}
        self._known = {
            symbol(name): Interval(symbol(low_name(name)), symbol(high_name(name)))
            for name in self.varying
        }

    def __getitem__(self, formula: Expr) -> Interval:
        if formula not in self._known:
            for node in walk([formula], self._known.__contains__):
                self._known[node] = self._enclose(node)
        return self._known[formula]

    def is_fixed(self, formula: Expr) -> bool:
        return self.varying.isdisjoint(formula.symbols)

    def is_defined(self, formula: Expr) -> bool:
        return self.facts.lies(self[formula].low)

    def non_negative(self, formula: Expr) -> bool:
        return self.facts.lies(self[formula].low, 0)

    def stays_within(self, formula: Expr, least: float, most: float) -> bool:
        return all(self.facts.lies(end, least, most) for end in self[formula])

    def is_whole(self, formula: Expr, most: float) -> bool:
        """Whether it is computed from whole numbers in every box, with each step within `most`."""

        def is_operand(node: Expr) -> bool:
            return node.op not in KEEPS_WHOLE or self.is_fixed(node)

        def is_whole_step(node: Expr) -> bool:
            if self.is_fixed(node):
                return self.facts.lies(node % 1, 0, 0)
            return node.op in (*KEEPS_WHOLE, Op.SYMBOL, Op.CEIL, Op.FLOOR)

        steps = [formula, *(arg for node in walk([formula], is_operand) for arg in node.args)]
        return all(is_whole_step(node) and self.stays_within(node, -most, most) for node in steps)

    def may_underflow(self, formula: Expr) -> bool:
        """In any step. Then the order of the steps can change more than the last bits."""
        for node in walk([formula], self._underflows.__contains__):
            can_shrink = node.op in (Op.MULTIPLY, Op.DIVIDE, Op.POWER) or not node.args
            self._underflows[node] = any(self._underflows[arg] for arg in node.args) or (
                can_shrink and self._is_tiny(self[node])
            )
        return self._underflows[formula]

    def deciding(self, node: Expr) -> Expr | None:
        """The argument that an if, or a guard such as `max(1, size)`, always takes."""
        if node.op is Op.IF and self.is_fixed(condition := node.args[0]):
            if self.facts.lies(condition):
                return node.args[2 if self.facts.lies(condition, 0, 0) else 1]
        elif node.op is Op.MAX:
            for guard, other in (node.args, node.args[::-1]):
                # An answer that changed with the shape would call for a plan each way.
                is_guard = guard.op is Op.NUMBER and self[other].low.symbols <= self._lows
                if is_guard and self.facts.lies(self[other].low, guard.value):
                    return other
        return None

    def _is_tiny(self, ends: Interval) -> bool:
        lies = self.facts.lies
        return not lies(ends.low, NEAR_UNDERFLOW) and any(
            lies(end, TINIEST, NEAR_UNDERFLOW) or lies(end, -NEAR_UNDERFLOW, -TINIEST)
            for end in ends
        )

    def _enclose(self, node: Expr) -> Interval:
        if self.is_fixed(node):
            return Interval(node, node)
        if decided := self.deciding(node):
            return self[decided]
        low, high = _ends(self.facts, node.op, *(self[arg] for arg in node.args))
        if (implied := self._implied_least(node)) is not None:
            low, high = maximum(low, implied), maximum(high, implied)
        if self.facts.lies(low) and self.facts.lies(high):
            return Interval(low, high)
        return Interval(low + 0 * high, high + 0 * low)

    def _implied_least(self, node: Expr) -> float | None:
        """Without it, `1 / floor(a / b)` might have no value in every box that meets `a == b`."""
        if node.args[::-1] in self._ordered:
            if node.op is Op.SUBTRACT:
                return 0
            if node.op is Op.DIVIDE and self.facts.is_positive(self[node.args[1]].low):
                return 1
        return None


def _ends(facts: Facts, op: Op, *args: Interval) -> Interval:
    a, b = args[0], args[-1]
    match op:
        case Op.SUBTRACT:
            return Interval(a.low - b.high, a.high - b.low)
        case Op.MULTIPLY if not (facts.lies(a.low, 0) and facts.lies(b.low, 0)):
            return _corners(op, a, b)
        case Op.DIVIDE if facts.lies(a.low, 0) and facts.is_positive(b.low):
            return Interval(a.low / b.high, a.high / b.low)
        case Op.DIVIDE:
            return _unless_zero(facts, b, _corners(op, a, b))
        case Op.MOD:
            return _unless_zero(facts, b, _remainder(facts, a, b))
        case Op.POWER:
            return _padded(_power(facts, a, b))
        case Op.LOG:
            return _padded(Interval(log(a.low), log(a.high)))
        case Op.ABS:
            return Interval(maximum(a.low, -a.high, 0), maximum(-a.low, a.high))
        case Op.LESS | Op.AT_MOST:
            return Interval(apply(op, a.high, b.low), apply(op, a.low, b.high))
        case Op.EQUAL | Op.UNEQUAL:
            gap = _ends(facts, Op.ABS, _ends(facts, Op.SUBTRACT, a, b))
            farthest, nearest = apply(op, gap.high, 0), apply(op, gap.low, 0)
            return Interval(farthest, nearest) if op is Op.EQUAL else Interval(nearest, farthest)
        case Op.IF:
            return _branches(_ends(facts, Op.ABS, a), args[1], b)
    # The rest rise with every argument.
    return Interval(apply(op, *(arg.low for arg in args)), apply(op, *(arg.high for arg in args)))


def _branches(condition: Interval, then: Interval, otherwise: Interval) -> Interval:
    """Of an if whose condition is never negative."""

    def end(either: Op, a: Expr, b: Expr) -> Expr:
        return choose(condition.low, a, choose(condition.high, apply(either, a, b), b))

    return Interval(end(Op.MIN, then.low, otherwise.low), end(Op.MAX, then.high, otherwise.high))


def _corners(op: Op, a: Interval, b: Interval) -> Interval:
    corners = dict.fromkeys(apply(op, x, y) for x in (a.low, a.high) for y in (b.low, b.high))
    return Interval(minimum(*corners), maximum(*corners))


def _unless_zero(facts: Facts, divisor: Interval, result: Interval) -> Interval:
    if facts.is_positive(divisor.low) or facts.is_negative(divisor.high):
        return result
    zero_or_nan = 0 * log(maximum(divisor.low, -divisor.high))
    return Interval(result.low + zero_or_nan, result.high + zero_or_nan)


def _remainder(facts: Facts, a: Interval, b: Interval) -> Interval:
    """A remainder is computed exactly, and is monotone for as long as the quotient stays."""
    is_wide = ceil(minimum((a.high - a.low) + (b.high - b.low), 1))
    if not (facts.lies(a.low, 0) and facts.is_positive(b.low)):
        exact = (a.low % b.low) * (1 - is_wide)
        return Interval(exact + is_wide * minimum(b.low, 0), exact + is_wide * maximum(b.high, 0))
    fewest = floor(a.low / b.high * (1 - LIBRARY_ERROR))  # the division may have rounded up
    wraps = minimum(floor(a.high / b.low) - fewest, is_wide)
    return Interval(
        (a.low % b.high) * (1 - wraps), maximum(a.high % b.low, wraps * minimum(a.high, b.high))
    )


def _power(facts: Facts, base: Interval, exponent: Interval) -> Interval:
    if facts.is_positive(base.low):
        return _corners(Op.POWER, base, exponent)
    if not facts.lies(exponent.high - exponent.low, 0, 0):
        zero_or_nan = 0 * log(base.low)
        low, high = _corners(Op.POWER, base, exponent)
        return Interval(low + zero_or_nan, high + zero_or_nan)
    # A fixed power is monotone on each side of zero. A negative base may make it NaN, rightly.
    monotone = _ends(facts, Op.ABS, base) if facts.lies(exponent.low % 2, 0, 0) else base
    result = _corners(Op.POWER, monotone, exponent)
    return _unless_zero(facts, base, result) if facts.is_negative(exponent.low) else result


def _padded(ends: Interval) -> Interval:
    low, high = ends
    return Interval(low - abs(low) * LIBRARY_ERROR, high + abs(high) * LIBRARY_ERROR)
