"""Tails and tile counts as kernel code spells them, respelled so that their bounds are tight.

Intervals cannot see that `n - n // t * t` lies between 0 and t, or that `(n + t - 1) // t` falls
as t rises. On whole numbers that doubles hold exactly, each respelling is equal to the last bit.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from tiling_app.engine.expressions import Expr, Op, ceil, floor, maximum, minimum, walk
from tiling_app.engine.solver.intervals import Intervals

MAX_EXACT = 2**50  # below it, a quotient that is not whole is never rounded to a whole number
MAX_STEPS = 8  # of a sum that may be an idiom

Polynomial = dict[tuple[Expr, ...], int]  # the coefficient of each product


class Respelling:
    """Gives a formula that equals another for all sizes in the domain of the intervals."""

    def __init__(self, intervals: Intervals) -> None:
        self._intervals = intervals
        self._known: dict[Expr, Expr] = {}

    def __call__(self, formula: Expr) -> Expr:
        for node in walk([formula], self._known.__contains__):
            args = tuple(self._known[arg] for arg in node.args)
            rebuilt = Expr(node.op, args, node.value, node.name)
            self._known[node] = next(self._plainer(rebuilt), rebuilt)
        return self._known[formula]

    def _plainer(self, node: Expr) -> Iterator[Expr]:
        if self._intervals.is_fixed(node):
            return
        if decided := self._intervals.deciding(node):
            yield decided
        elif node.op in (Op.ADD, Op.SUBTRACT):
            for total, tile in filter(None, map(_division, _pieces(node))):
                for spelling, plainer in _sums(total, tile):
                    if _are_equal(node, spelling) and self._is_exact(node, total, tile):
                        yield plainer
        elif node.op is Op.FLOOR and (division := _division(node)):
            padded, tile = division
            for total in _pieces(padded):
                if _are_equal(padded, total + tile - 1) and self._is_exact(padded, total, tile):
                    yield ceil(total / tile)

    def _is_exact(self, formula: Expr, total: Expr, tile: Expr) -> bool:
        ends = self._intervals
        are_whole = all(ends.is_whole(each, MAX_EXACT) for each in (formula, total, tile))
        return are_whole and ends.stays_within(tile, 1, MAX_EXACT)


def _sums(total: Expr, tile: Expr) -> list[tuple[Expr, Expr]]:
    """Each as it is written, and as it is better bounded."""
    full, count, rest = floor(total / tile), ceil(total / tile), total % tile
    last = (total - 1) % tile + 1
    return [
        (total - full * tile, rest),
        (total - (count - 1) * tile, last),
        (count * tile - total, maximum(tile - last, 0)),
        (full * tile + rest, total),
        ((count - 1) * tile + last, total),
        (full + minimum(rest, 1), count),
        (full + minimum(1, rest), count),
        (full + 1, ceil((total + 1) / tile)),
    ]


def _division(node: Expr) -> tuple[Expr, ...]:
    """The two sides of a rounded quotient."""
    is_quotient = node.op in (Op.CEIL, Op.FLOOR) and node.args[0].op is Op.DIVIDE
    return node.args[0].args if is_quotient else ()


def _pieces(formula: Expr) -> list[Expr]:
    """What its sums and products are made of, if it is short enough to multiply out."""
    pieces = [formula]
    for piece in pieces:
        if piece.op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY):
            pieces += piece.args
        if len(pieces) > 2 * MAX_STEPS + 1:
            return []
    return pieces


def _are_equal(first: Expr, second: Expr) -> bool:
    return bool(_pieces(second)) and not _polynomial(first - second)


def _polynomial(formula: Expr) -> Polynomial:
    terms: Counter[tuple[Expr, ...]] = Counter()
    if formula.op is Op.MULTIPLY:
        for (left, a), (right, b) in product(*(_polynomial(arg).items() for arg in formula.args)):
            terms[tuple(sorted(left + right, key=id))] += a * b
    elif formula.op in (Op.ADD, Op.SUBTRACT):
        terms.update(_polynomial(formula.args[0]))
        (terms.update if formula.op is Op.ADD else terms.subtract)(_polynomial(formula.args[1]))
    elif formula.op is Op.NUMBER and formula.value.is_integer():
        terms[()] = int(formula.value)
    else:
        terms[(formula,)] = 1
    return {factors: coefficient for factors, coefficient in terms.items() if coefficient}
