"""Matches a pattern's terms against nodes, by backtracking."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from msgspec import Struct

from rules_app.advisor.engine.graph.cuts import Cutter, factors
from rules_app.advisor.engine.graph.lowering import Lowering
from rules_app.advisor.engine.graph.nodes import (
    GUESS,
    PERMUTE,
    PRODUCT,
    RESHAPE,
    SUM,
    UNKNOWN,
    VIEWS,
    ZERO,
    Node,
    Number,
    Source,
)
from rules_app.engine.dataflow.patterns import ANYTHING
from rules_app.engine.dataflow.terms import (
    Apply,
    Capture,
    Either,
    Literal,
    Named,
    Product,
    Sum,
    Term,
)

TOLERANCE = 1e-3  # programs write sqrt(2 / pi) as 0.7978
MAX_STEPS = 20_000  # for one form at one call
SWAP = (-1, -2)


class Match(Struct, frozen=True):
    bound: dict[str, object] = {}  # a Node, a constant or UNKNOWN
    nodes: tuple[Node, ...] = ()  # the steps, with the views between them
    assumes: bool = False  # that a value which the trace lacks is what the pattern says

    def binding(self, name: str, value: object) -> "Match":
        return Match({**self.bound, name: value}, self.nodes, self.assumes)


class Matcher:
    def __init__(self, is_exact: bool) -> None:
        self.is_exact = is_exact
        self.taken: set[int] = set()  # rows that earlier blocks compute
        self._cutter = Cutter()
        self._shared: Collection[str] = ()
        self._steps = 0

    def matches(self, term: Term, node: Node, shared: Collection[str] = ()) -> Iterator[Match]:
        """`shared` names the steps that other code may use too."""
        self._shared, self._steps = shared, 0
        return self._match(term, node, Match())

    def matches_nearest(self, term: Term, node: Node) -> bool:
        """Whether the likeliest origin of a tensor fits. It may be part of another block."""
        other = Matcher(self.is_exact)
        return any(other.matches(term, _origin(node).node))

    def _match(self, term: Term, value: object, match: Match) -> Iterator[Match]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            return
        if isinstance(term, Capture):
            yield from self._capture(term.name, value, match)
        elif isinstance(term, Either):
            for option in term.options:
                yield from self._match(option, value, match)
        elif isinstance(term, Literal):
            yield from _literal(term.value, value, match)
        elif not isinstance(value, Node):
            return
        elif isinstance(term, Named):
            yield from self._named(term, value, match)
        elif not _may_match(term, value):
            return
        elif isinstance(term, Apply):
            yield from self._apply(term, value, match)
        elif isinstance(term, Product):
            yield from self._product(term, value, 1.0, match)
        else:
            yield from self._sum(term, value, match)

    def _with(self, match: Match, nodes: tuple[Node, ...]) -> Match | None:
        """None if a step is another block's, or is guessed to be two different steps."""
        for at, node in enumerate(nodes):
            if node.operator not in VIEWS and node.row in self.taken:
                return None
            if (
                not self.is_exact
                and node.is_held
                and node.operator in (SUM, PRODUCT)
                and any(
                    other.row == node.row and other.is_held for other in (*match.nodes, *nodes[:at])
                )
            ):
                return None
        return Match(match.bound, match.nodes + nodes, match.assumes)

    def _capture(self, name: str, value: object, match: Match) -> Iterator[Match]:
        if name == ANYTHING:
            yield match
        elif not isinstance(value, Node):
            if name in match.bound:
                yield from _literal(match.bound[name], value, match)
            elif value is not None:
                yield match.binding(name, value)
        elif value.is_held or value.operator in (PERMUTE, "bitwise_not"):
            # The API widens its inputs itself, so it is given the tensor from before that.
            while value.nearest.is_widening:
                match = Match(match.bound, (*match.nodes, value.nearest), match.assumes)
                value = value.nearest.operands[0]
            if name not in match.bound:
                yield match.binding(name, value)
            elif self._is_same(match.bound[name], value):
                yield match

    def _is_same(self, bound: object, node: Node) -> bool:
        if not isinstance(bound, Node):
            return False
        if self.is_exact:
            return _is_equal(bound.uncast, node.uncast)
        return bound.shape is None or node.shape in (None, bound.shape)

    def _named(self, term: Named, node: Node, match: Match) -> Iterator[Match]:
        if isinstance(bound := match.bound.get(term.name), Node):
            views = next((s.views for s in node.sources if s.node is bound.uncast), None)
            if views is not None or self._is_same(bound, node):
                yield Match(match.bound, match.nodes + (views or ()), match.assumes)
            return
        # A step that others may use leaves no trace of who did, so only the likeliest is tried.
        for source, views in [_origin(node)] if term.name in self._shared else node.sources:
            is_between = source.is_transparent and getattr(term.term, "operator", "") != RESHAPE
            if not is_between and (entered := self._with(match, views)):
                for found in self._match(term.term, source, entered):
                    yield found.binding(term.name, source)

    def _apply(self, term: Apply, node: Node, match: Match) -> Iterator[Match]:
        if term.operator == "mT":
            yield from self._transposed(term.arguments[0], node, match)
            return
        for source, views in node.sources:
            is_alike = source.operator == term.operator and source.output == term.output
            if not is_alike or len(source.arguments) < len(term.arguments):
                continue
            merged = (each for each in source.operands if each not in source.arguments)
            if entered := self._with(match, (*views, source, *merged)):
                yield from self._each(list(zip(term.arguments, source.arguments)), entered)  # noqa: B905

    def _transposed(self, term: Term, node: Node, match: Match) -> Iterator[Match]:
        """Any tensor is the transpose of its transpose, which the replacement can then make."""
        for source, views in node.sources:
            is_swap = source.operator == PERMUTE and source.arguments[1] == SWAP
            if is_swap and source.shape in (None, node.shape):
                entered = Match(match.bound, (*match.nodes, *views, source), match.assumes)
                yield from self._match(term, source.operands[0], entered)
                return
        if node.shape is None or len(node.shape) >= len(SWAP):
            yield from self._match(term, Lowering().permute(node, SWAP), match)

    def _each(self, pairs: Sequence[tuple[Term, object]], match: Match) -> Iterator[Match]:
        if not pairs:
            yield match
            return
        for found in self._match(*pairs[0], match):
            yield from self._each(pairs[1:], found)

    def _product(self, term: Product, node: Node, scale: float, match: Match) -> Iterator[Match]:
        wanted, exponents = term.matching_order
        cuts = self._cutter.cuts(node, PRODUCT, len(wanted))
        for cut in reversed(cuts) if term.number else cuts:  # a number takes up all that it can
            given = factors(cut)
            if len(given) != len(wanted) or sorted([e for _, e in given]) != sorted(exponents):
                continue
            entered = _coefficient(term, cut.constant.times(Number(scale)), match)
            if entered is None or not (entered := self._with(entered, cut.inner)):
                continue
            for order in dict.fromkeys(permutations(given)):
                if [exponent for _, exponent in order] == exponents:
                    pairs = zip(wanted, [each for each, _ in order], strict=True)
                    yield from self._each([*pairs, *term.implied], entered)

    def _sum(self, term: Sum, node: Node, match: Match) -> Iterator[Match]:
        for cut in self._cutter.cuts(node, SUM, len(term.terms)):
            if len(cut.operands) != len(term.terms):
                continue
            if term.number and cut.constant == ZERO and not self.is_exact:
                continue  # likelier, the guess has skipped the addition
            entered = _offset(term, cut.constant, match)
            if entered is not None and (entered := self._with(entered, cut.inner)):
                for order in permutations(cut.operands):
                    yield from self._terms(term.terms, order, entered)

    def _terms(
        self, terms: Sequence[Product], given: Sequence[tuple[Node, float]], match: Match
    ) -> Iterator[Match]:
        if not terms:
            yield match
        elif _may_match(terms[0], given[0][0]):
            for found in self._product(terms[0], *given[0], match):
                yield from self._terms(terms[1:], given[1:], found)


def _may_match(term: Term, node: Node) -> bool:
    heads = term.heads
    return not heads or any(heads <= source.node.heads for source in node.sources)


def _origin(node: Node) -> Source:
    views: tuple[Node, ...] = ()
    while (node := node.nearest).is_transparent:
        node, views = node.operands[0], (*views, node)
    return Source(node, views)


def _is_equal(a: Node, b: Node) -> bool:
    """The same tensor, or the same view of it made twice."""
    if a is b or a.operator != b.operator or a.operator not in VIEWS - {"slice", GUESS}:
        return a is b
    is_alike = a.shape == b.shape and a.arguments[1:] == b.arguments[1:]
    return is_alike and a.operands[0].uncast is b.operands[0].uncast


def _is_close(a: object, b: object) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=TOLERANCE)
    return a == b


def _literal(wanted: object, value: object, match: Match) -> Iterator[Match]:
    if value is UNKNOWN or wanted is UNKNOWN:
        yield Match(match.bound, match.nodes, assumes=True)
    elif _is_close(wanted, value):
        yield match


def _number(name: str, value: object, match: Match) -> Match | None:
    if name in match.bound:
        return next(_literal(match.bound[name], value, match), None)
    return match.binding(name, value)


def _constant(wanted: float, given: Number, match: Match) -> Match | None:
    """No program multiplies by 1 or adds 0, so an unknown number must make up a difference."""
    if _is_close(wanted, given.value) != given.is_known:
        return None
    return match if given.is_known else Match(match.bound, match.nodes, assumes=True)


def _coefficient(term: Product, given: Number, match: Match) -> Match | None:
    if term.number is None or not term.constant or not term.number[1]:
        return _constant(term.constant, given, match)
    name, exponent = term.number
    value = given.times(Number(1 / term.constant)).power(1 / exponent).value
    return None if math.isnan(value) else _number(name, value if given.is_known else UNKNOWN, match)


def _offset(term: Sum, given: Number, match: Match) -> Match | None:
    if term.number is None or not term.number[1]:
        return _constant(term.constant, given, match)
    name, coefficient = term.number
    value = (given.value - term.constant) / coefficient
    return _number(name, value if given.is_known else UNKNOWN, match)
