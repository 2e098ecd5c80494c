"""Rewrites sums of whole numbers without their minus signs, so that they can be multiplied out.

A convolution reads `(h - 1) * stride + R` rows, which is `stride * h + (R - stride)`. Doubles hold
whole numbers exactly, so the two are equal to the last bit.
"""

from functools import reduce
from operator import add

from tiling_app.engine.expressions import Expr, Op, number, walk
from tiling_app.engine.solver.intervals import Intervals

MAX_STEPS = 100
MAX_WHOLE = 2**52
MAX_COEFFICIENT = 2**44  # so that MAX_STEPS of them add up exactly
KEEPS_WHOLE = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.MIN, Op.MAX, Op.MOD, Op.ABS)
ONE = number(1)


def without_minus(formula: Expr, intervals: Intervals) -> Expr | None:
    """An equal sum in which nothing is subtracted, if the formula has a minus and can lose it."""
    if formula.op not in (Op.ADD, Op.SUBTRACT) or intervals.is_fixed(formula):
        return None
    scales: dict[Expr, list[Expr]] = {}  # of each term, wherever it occurs
    pending = [(formula, ONE)]
    has_minus = False
    for _ in range(MAX_STEPS):
        if not pending:
            break
        node, scale = pending.pop()
        fixed = [arg for arg in node.args if intervals.is_fixed(arg)]
        if intervals.is_fixed(node):
            scales.setdefault(ONE, []).append(scale * node)
        elif node.op in (Op.ADD, Op.SUBTRACT):
            has_minus |= node.op is Op.SUBTRACT
            pending += zip(node.args, (scale, scale if node.op is Op.ADD else -scale), strict=True)
        elif node.op is Op.MULTIPLY and fixed:
            pending += [(arg, scale * fixed[0]) for arg in node.args if arg not in fixed]
        else:
            scales.setdefault(node, []).append(scale)
    if pending or not has_minus:
        return None
    coefficients = {term: reduce(add, each) for term, each in scales.items()}
    is_possible = (
        all(map(intervals.non_negative, [*coefficients.values(), *coefficients]))
        and all(
            is_whole(scale, intervals, MAX_COEFFICIENT)
            for each in scales.values()
            for scale in each
        )
        and is_whole(formula, intervals)
    )
    return (
        reduce(add, (term * each for term, each in coefficients.items())) if is_possible else None
    )


def is_whole(formula: Expr, intervals: Intervals, most: float = MAX_WHOLE) -> bool:
    """Whether it is computed from whole numbers in every box, with each step within `most`."""

    def is_given_whole(node: Expr) -> bool:
        return node.name in intervals.varying or node.op in (Op.CEIL, Op.FLOOR)

    def is_step_whole(node: Expr) -> bool:
        if intervals.is_fixed(node):
            return intervals.facts.lies(node % 1, 0, 0)
        return node.op in KEEPS_WHOLE

    steps = walk([formula], lambda node: is_given_whole(node) or intervals.is_fixed(node))
    operands = [arg for node in steps for arg in node.args]
    return all(
        (is_given_whole(node) or is_step_whole(node)) and intervals.stays_within(node, -most, most)
        for node in [formula, *operands]
    )
