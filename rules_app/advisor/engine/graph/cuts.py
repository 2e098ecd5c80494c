"""The ways to read nested arithmetic as one flat product or sum.

(a * b) * c is a product of a, b and c, and also one of (a * b) and c: a pattern's name may stand
for a tensor that is itself a product. Each choice of where to stop is a cut.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from rules_app.advisor.engine.graph.nodes import ONE, PRODUCT, SUM, ZERO, Node, Number
from rules_app.engine.dataflow.terms import REPEATED_POWERS

MAX_CUTS = 200  # of one node; only long chains of guesses have more
MAX_DEPTH = 5


class Cut(Struct, frozen=True):
    operands: tuple[tuple[Node, float], ...]  # each with its exponent or coefficient
    constant: Number
    inner: tuple[Node, ...]  # the nodes that it has opened


class Cutter:
    def __init__(self) -> None:
        self._cache: dict[tuple[Node, str, int, int], list[Cut]] = {}

    def cuts(self, node: Node, operator: str, size: int, depth: int = MAX_DEPTH) -> list[Cut]:
        """Those with at most `size` operands. The first leaves the node whole."""
        key = node, operator, size, depth
        if key not in self._cache:
            self._cache[key] = list(islice(self._cuts(node, operator, size, depth), MAX_CUTS))
        return self._cache[key]

    def _cuts(self, node: Node, operator: str, size: int, depth: int) -> Iterator[Cut]:
        yield Cut(((node, 1.0),), ONE if operator == PRODUCT else ZERO, ())
        for source, views in node.sources if depth else ():
            if source.operator == operator:
                opened = Cut((), source.constant, (*views, source))
                yield from self._extended(opened, source, 0, size, depth - 1)
            elif source.operator == "sum" and operator == PRODUCT and len(source.arguments) == 2:
                yield _as_mean(source, views)

    def _extended(self, cut: Cut, node: Node, at: int, size: int, depth: int) -> Iterator[Cut]:
        """With the cuts of the node's operands from `at` on."""
        if at == len(node.operands):
            yield cut
            return
        room = size - len(cut.operands) - (len(node.operands) - at - 1)
        if room < 1:
            return
        weight = node.weights[at]
        for part in self.cuts(node.operands[at], node.operator, room, depth):
            operands = part.operands
            if weight != 1:
                operands = tuple((each, own * weight) for each, own in operands)
            if node.operator == SUM:
                constant = cut.constant.plus(part.constant.times(Number(weight)))
            else:
                constant = cut.constant.times(part.constant.power(weight))
            joined = Cut(cut.operands + operands, constant, cut.inner + part.inner)
            yield from self._extended(joined, node, at + 1, size, depth)


def factors(cut: Cut) -> list[tuple[Node, float]]:
    """With x ** 2 as x * x, as patterns have it."""
    return [
        factor
        for node, power in cut.operands
        for factor in ([(node, 1.0)] * int(power) if power in REPEATED_POWERS else [(node, power)])
    ]


def _as_mean(total: Node, views: tuple[Node, ...]) -> Cut:
    shape, axis = total.operands[0].shape, total.arguments[1]
    count = Number(shape[axis]) if shape and isinstance(axis, int) else Number(1, is_known=False)
    mean = Node("mean", total.operands, total.shape, total.dtype, total.row, total.arguments)
    mean.heads = total.heads
    return Cut(((mean, 1.0),), count, views)
