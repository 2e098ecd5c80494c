"""Tighter lower bounds, from multiplying products out so that sizes cancel.

Over a box, intervals take `M / m` at the largest m and `m * k` at the smallest, though the two
multiply to `M * k` whatever m is. Cost models are full of such pairs: a count of tiles times the
cost of one. Only factors that are never negative are rearranged, so no digits cancel, and the two
forms differ by a known number of roundings, which the bound gives away.
"""

from collections import Counter, defaultdict
from functools import reduce
from operator import mul

from tiling_app.engine.expressions import Expr, Op, apply, maximum, number, walk
from tiling_app.engine.solver.intervals import Intervals
from tiling_app.engine.solver.separation import connected

ROUNDING = 2.0**-52
MAX_PRODUCTS = 300  # for each product as written; what is left then stays as it is
MAX_PRODUCTS_IN_ALL = 1500
MAX_FACTORS = 200
# Sums come first, as a sum of maxima is the tighter bound.
SPREADING = (Op.ADD, Op.MAX, Op.MIN, Op.IF, Op.CEIL)


class LowerBounds:
    """Gives a formula of a box's ends that is at most a given formula anywhere in the box."""

    def __init__(self, intervals: Intervals) -> None:
        self._intervals = intervals
        self._known: dict[Expr, Expr] = {}
        self._products_left = MAX_PRODUCTS_IN_ALL

    def __call__(self, formula: Expr) -> Expr:
        if not self._intervals.is_defined(formula):
            return self._intervals[formula].low
        for node in walk([formula], self._ends_descent):
            if node.op is Op.SUBTRACT:
                self._known[node] = self._of(node.args[0]) - self._intervals[node.args[1]].high
            else:
                self._known[node] = apply(node.op, *map(self._of, node.args))
        return self._of(formula)

    def _ends_descent(self, node: Expr) -> bool:
        is_monotone = node.op in (Op.ADD, Op.SUBTRACT, Op.MAX, Op.MIN, Op.CEIL)
        return node in self._known or not is_monotone or self._intervals.is_fixed(node)

    def _of(self, node: Expr) -> Expr:
        if node not in self._known:
            self._known[node] = self._expanded(node) or self._intervals[node].low
        return self._known[node]

    def _expanded(self, node: Expr) -> Expr | None:
        is_product = node.op in (Op.MULTIPLY, Op.DIVIDE)
        if not is_product or self._intervals.is_fixed(node) or self._products_left <= 0:
            return None
        expansion = _Expansion(self._intervals)
        expanded = expansion.product(Counter(), node)
        self._products_left -= expansion.products
        if not expansion.has_gained:
            return None
        intervals = self._intervals
        if not intervals.non_negative(expanded) or any(
            map(intervals.may_underflow, (node, expanded))
        ):
            return None
        return intervals[expanded].low * (1 - ROUNDING * _roundings(node, expanded))


def _roundings(*formulas: Expr) -> float:
    """At least the relative error of the formulas together, in roundings."""
    errors: dict[Expr, float] = {}
    for node in walk(formulas):
        inherited = [errors[arg] for arg in node.args] or [-1.0]
        errors[node] = 1 + (max(inherited) if node.op in SPREADING else sum(inherited))
    return min(1 + sum(errors[formula] for formula in formulas), 1 / ROUNDING)


class _Expansion:
    def __init__(self, intervals: Intervals) -> None:
        self.intervals = intervals
        self.products = 0
        self.has_gained = False
        self.done: dict[tuple[frozenset[tuple[Expr, int]], frozenset[Expr]], Expr] = {}

    def product(
        self, others: Counter[Expr], node: Expr, kept: frozenset[Expr] = frozenset()
    ) -> Expr:
        """`node` times `others`, which are factors with their powers. `kept` are not opened."""
        clusters = self.clusters(self.flattened(others, node)) or [Counter()]
        return reduce(mul, (self.spread(powers, kept.intersection(powers)) for powers in clusters))

    def spread(self, powers: Counter[Expr], kept: frozenset[Expr]) -> Expr:
        factor = self.worth_spreading(powers, kept)
        key = (frozenset(powers.items()), kept)
        if key in self.done:
            return self.done[key]
        if factor is None or self.products >= MAX_PRODUCTS:
            return _multiplied(powers)
        self.products += 1
        others = powers.copy()
        del others[factor]
        conditions = factor.args[:1] if factor.op is Op.IF else ()
        opened = [self.product(others, arg, kept) for arg in factor.args[len(conditions) :]]
        if factor.op is Op.CEIL:  # ceil(x) is max(ceil(x), x), and x may cancel
            self.done[key] = maximum(*opened, self.spread(powers, kept | {factor}))
        else:
            self.done[key] = apply(factor.op, *conditions, *opened)
        return self.done[key]

    def clusters(self, powers: Counter[Expr]) -> list[Counter[Expr]]:
        """Factors that share no size cannot cancel. Opened apart, their cases do not multiply."""
        groups = connected(self.sizes(factor) for factor in powers)
        clusters: dict[frozenset[str], Counter[Expr]] = defaultdict(Counter)
        for factor, power in powers.items():
            clusters[groups.get(min(self.sizes(factor), default=""), frozenset())][factor] = power
        return list(clusters.values())

    def flattened(self, others: Counter[Expr], root: Expr) -> Counter[Expr]:
        powers = others.copy()
        pending = [(root, 1)]
        room = MAX_FACTORS
        while pending:
            node, power = pending.pop()
            room -= 1
            if node.op in (Op.MULTIPLY, Op.DIVIDE) and self.can_open(node) and room > 0:
                left, right = node.args
                pending += [(left, power), (right, power if node.op is Op.MULTIPLY else -power)]
            else:
                self.has_gained |= powers[node] * power < 0 and bool(self.sizes(node))
                powers[node] += power
        return Counter({factor: power for factor, power in powers.items() if power})

    def worth_spreading(self, powers: Counter[Expr], kept: frozenset[Expr]) -> Expr | None:
        """A factor that shares a size with another, or that has a pair to cancel inside it."""
        mentions = Counter(name for factor in powers for name in self.sizes(factor))
        candidates = [
            factor
            for factor, power in powers.items()
            if power == 1
            and factor.op in SPREADING
            and factor not in kept
            and self.can_open(factor)
            and (factor.op is not Op.CEIL or any(mentions[name] > 1 for name in self.sizes(factor)))
        ]
        return min(candidates, key=lambda factor: SPREADING.index(factor.op), default=None)

    def can_open(self, node: Expr) -> bool:
        return bool(self.sizes(node)) and all(map(self.intervals.non_negative, node.args))

    def sizes(self, node: Expr) -> frozenset[str]:
        return node.symbols & self.intervals.varying


def _multiplied(powers: Counter[Expr]) -> Expr:
    above = list(powers.elements()) or [number(1)]
    below = list((-powers).elements())
    numerator: Expr = reduce(mul, above)
    return numerator / reduce(mul, below) if below else numerator
