"""Rewrites sums of whole numbers without their minus signs, so that they can be multiplied out.

A convolution reads `(h - 1) * stride + R` rows, which is `stride * h + (R - stride)`. Doubles hold
whole numbers exactly, so the two are equal to the last bit.
"""

from collections import Counter

from tiling_app.engine.expressions import Expr, Op, number, walk
from tiling_app.engine.solver.intervals import Intervals

MAX_STEPS = 100
MAX_WHOLE = 2**53
KEEPS_WHOLE = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.MIN, Op.MAX, Op.MOD, Op.ABS)


def without_minus(formula: Expr, intervals: Intervals) -> Expr | None:
    """An equal sum in which nothing is subtracted, if the formula has a minus and can lose it."""
    if formula.op not in (Op.ADD, Op.SUBTRACT):
        return None
    counts: Counter[Expr] = Counter()
    pending = [(formula, 1)]
    has_minus = False
    for _ in range(MAX_STEPS):
        if not pending:
            break
        node, scale = pending.pop()
        values = [_whole_value(arg, intervals) for arg in node.args]
        if (value := _whole_value(node, intervals)) is not None:
            counts[number(1)] += scale * value
        elif node.op in (Op.ADD, Op.SUBTRACT):
            has_minus |= node.op is Op.SUBTRACT
            pending += zip(node.args, (scale, scale if node.op is Op.ADD else -scale), strict=True)
        elif node.op is Op.MULTIPLY and (factor := values[0] or values[1]):
            pending.append((node.args[1 if values[0] else 0], scale * factor))
        else:
            counts[node] += scale
    if pending or not has_minus or not all(0 <= count < MAX_WHOLE for count in counts.values()):
        return None
    if not (is_whole(formula, intervals) and all(intervals[term].non_negative for term in counts)):
        return None
    first, *others = [term * count for term, count in counts.items() if count] or [number(0)]
    return sum(others, first)


def is_whole(formula: Expr, intervals: Intervals, below: float = MAX_WHOLE) -> bool:
    """Whether it is computed from whole numbers throughout the domain, each step within `below`."""

    def is_given_whole(node: Expr) -> bool:
        is_size = node.name in intervals.varying
        is_rounded = node.op in (Op.CEIL, Op.FLOOR)
        return is_size or is_rounded or _whole_value(node, intervals) is not None

    return all(
        node.op in KEEPS_WHOLE and -below < intervals[node].least <= intervals[node].most < below
        for node in walk([formula], is_given_whole)
    )


def _whole_value(node: Expr, intervals: Intervals) -> int | None:
    value = intervals[node].least
    return int(value) if intervals.varying.isdisjoint(node.symbols) and value.is_integer() else None
