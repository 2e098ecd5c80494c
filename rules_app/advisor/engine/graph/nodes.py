"""The graph's normal form, which mirrors that of patterns: sums, products and other operators."""

import math
from enum import Enum
from typing import NamedTuple

from msgspec import Struct

from dashboard.dtypes import is_lossless

Shape = tuple[int, ...]
NO_ROW = -1
MAX_SOURCES = 16

SUM, PRODUCT = "+", "*"
INPUT = "input"  # made before the stretch, or by a call that is not understood
GUESS = "guess"  # an input in a profiler's trace; its arguments are what it may be, nearest first
CAST = "cast"  # the same values: a change of float dtype, a copy, or nothing at all
RESHAPE, PERMUTE = "reshape", "permute"
PARTS = ("first_half", "second_half", "evens", "odds")  # of the last axis
VIEWS = frozenset({CAST, RESHAPE, PERMUTE, "select", "slice", "expand", *PARTS})


class Unrecorded(Enum):
    UNKNOWN = "unknown"


UNKNOWN = Unrecorded.UNKNOWN  # an argument whose value the trace lacks


class Number(Struct, frozen=True, gc=False):
    """A constant. If it is not known, `value` is what is known of it, such as its sign."""

    value: float
    is_known: bool = True

    def times(self, other: "Number") -> "Number":
        return Number(self.value * other.value, self.is_known and other.is_known)

    def plus(self, other: "Number") -> "Number":
        return Number(self.value + other.value, self.is_known and other.is_known)

    def power(self, exponent: float) -> "Number":
        try:
            return Number(math.pow(self.value, exponent), self.is_known)
        except (ValueError, OverflowError):
            return Number(math.nan, self.is_known)


ONE, ZERO = Number(1.0), Number(0.0)


class Node(Struct, eq=False):
    operator: str
    operands: tuple["Node", ...]  # its tensor arguments
    shape: Shape | None
    dtype: str | None
    row: int = NO_ROW
    arguments: tuple[object, ...] = ()  # all of them, for an operator that is not arithmetic
    weights: tuple[float, ...] = ()  # the operands' exponents in a product, coefficients in a sum
    constant: Number = ONE
    output: int = 0
    # The operators that it reaches through arithmetic alone. Most patterns fail on this at once.
    heads: frozenset[str] = frozenset()
    is_held: bool = False  # the program has it as a tensor; otherwise it is inside one call
    uses: int = 0  # by the whole forward pass
    requires_grad: bool | None = None
    made_by: str = ""
    cast: "Node | None" = None  # the first cast of it
    cached_sources: "list[Source] | None" = None

    def __repr__(self) -> str:
        return f"<{self.operator} at row {self.row}>"  # its operands would repeat the whole graph

    @property
    def is_transparent(self) -> bool:
        """Whether a pattern may look through it: each row of its last axis stays as it was."""
        if self.operator != RESHAPE:
            return self.operator == CAST
        old, new = self.operands[0].shape, self.shape
        return old is None or new is None or old[-1:] == new[-1:] or squeezed(old) == squeezed(new)

    @property
    def sources(self) -> "list[Source]":
        """What a step of a pattern may match here, nearest first."""
        if self.cached_sources is None:
            self.cached_sources = self._find_sources()
        return self.cached_sources

    def _find_sources(self) -> "list[Source]":
        if self.operator == GUESS:
            found = {source.node: source for each in self.operands[::-1] for source in each.sources}
            return sorted(found.values(), key=lambda source: -source.node.row)[:MAX_SOURCES]
        if not self.is_transparent:
            return [Source(self, ())]
        behind = [Source(node, (self, *views)) for node, views in self.operands[0].sources]
        return ([] if self.operator == CAST else [Source(self, ())]) + behind[:MAX_SOURCES]

    @property
    def nearest(self) -> "Node":
        """Itself or, for a guess, the likeliest tensor."""
        return self.operands[0] if self.operator == GUESS and self.operands else self

    @property
    def uncast(self) -> "Node":
        node = self
        while node.operator == CAST:
            node = node.operands[0]
        return node

    @property
    def is_widening(self) -> bool:
        if self.operator != CAST:
            return False
        old, new = self.operands[0].dtype, self.dtype
        return old is not None and new is not None and old != new and is_lossless(old, new)


class Source(NamedTuple):
    node: Node
    views: tuple[Node, ...]  # those that lie between


def squeezed(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)
