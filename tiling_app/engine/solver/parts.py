"""Splits a model into parts that share no searched size, and whose costs only add up."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import product
from operator import add
from typing import NamedTuple

import numpy as np

from tiling_app.engine.evaluation import as_inequality, undefined_error
from tiling_app.engine.expressions import Expr, Op, apply, number, symbol
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import MAX_SIZE, Divides, Model
from tiling_app.engine.program import Flags, Floats, Program, Values
from tiling_app.engine.solver.groups import connected
from tiling_app.engine.solver.intervals import Intervals
from tiling_app.engine.solver.layout import Layout, maximands

MAX_TERMS = 256  # of one lane


def limit_name(buffer: str) -> str:
    return f"limit {buffer}"


class Link(NamedTuple):
    """One searched size divides another."""

    divisor: str
    multiple: str


class Condition(NamedTuple):
    """`left <= right`."""

    subject: str
    left: Expr
    right: Expr
    link: Link | None = None

    @property
    def symbols(self) -> frozenset[str]:
        return self.left.symbols | self.right.symbols


class Check:
    """Runs pairs of formulas as `left <= right`. A NaN breaks nothing: it is reported later."""

    def __init__(self, pairs: Iterable[tuple[Expr, Expr]]) -> None:
        self.sides = Program([side for pair in pairs for side in pair])

    def __call__(self, values: Values, extent: tuple[int, ...]) -> Flags:
        return unbroken(self.sides(values), extent)


def unbroken(sides: Sequence[Floats], extent: tuple[int, ...]) -> Flags:
    broken = np.zeros(extent, dtype=bool)
    for left, right in zip(sides[::2], sides[1::2], strict=True):
        broken |= left > right
    return ~broken


class Part:
    def __init__(
        self, model: Model, names: list[str], lanes: list[Expr], conditions: list[Condition]
    ) -> None:
        self.model = model
        self.names = names
        self.layout = Layout(model)
        self.lanes = lanes  # its share of each
        self.conditions = conditions
        self.links = [condition.link for condition in conditions if condition.link]
        self.size_lines = [self.layout.sizes[name] for name in names]

    @cached_property
    def ordered(self) -> set[tuple[Expr, ...]]:
        """Pairs that have `left <= right` at every feasible tiling."""
        pairs: set[tuple[Expr, ...]] = {tuple(map(symbol, link)) for link in self.links}
        for _, left, right, _ in self.conditions:
            is_difference = left.op is Op.SUBTRACT and right is number(0)
            pairs.add(left.args if is_difference else (left, right))
        for middle in map(symbol, self.names):
            below = [left for left, right in pairs if right is middle]
            pairs.update(product(below, [right for left, right in pairs if left is middle]))
        return pairs

    @cached_property
    def _costs(self) -> Program:
        return Program(self.layout.with_subtotal(self.lanes))

    @cached_property
    def _check(self) -> Check:
        return Check((condition.left, condition.right) for condition in self.conditions)

    def columns(self, costs: Iterable[Floats], sizes: Floats) -> Floats:
        columns = np.zeros((self.layout.height, sizes.shape[1]))
        for line, cost in enumerate(costs):
            columns[line] = cost
        columns[self.size_lines] = sizes
        return columns

    def candidates(self, sizes: Floats, fixed: Values) -> tuple[Floats, Flags]:
        """The columns of these tilings, and which are feasible. `sizes` has a line per name."""
        values = {**fixed, **dict(zip(self.names, sizes, strict=True))}
        sides = self._check.sides(values)
        feasible = unbroken(sides, sizes.shape[1:])
        costs = self._costs(values)
        for subject, result in zip(self._subjects, [*costs, *sides], strict=True):
            if np.isnan(result).any() and (faulty := np.isnan(result) & feasible).any():
                at = map(int, sizes[:, faulty.argmax()])
                raise undefined_error(subject, dict(zip(self.names, at, strict=True)))
        return self.columns(costs, sizes), feasible

    @cached_property
    def _subjects(self) -> list[str]:
        sides = (condition.subject for condition in self.conditions for _ in range(2))
        return [*self.layout.pipes, "the sum of the pipes", *sides]


def intervals_for_any_shape(model: Model) -> Intervals:
    domain = dict.fromkeys(model.shape_names, (1.0, float(MAX_SIZE)))
    domain |= {axis.name: (axis.align, 2.0 * MAX_SIZE) for axis in model.searched}
    limits = dict.fromkeys(map(limit_name, model.buffers), 0.0)  # compared with, never computed on
    return Intervals(domain, fixed_values(model) | limits)


def parts_of(model: Model) -> list[Part]:
    # Models that differ only in the order of their pipes are equal, but their columns are not.
    return _parts_of(model, tuple(model.pipes))


@lru_cache(maxsize=32)
def _parts_of(model: Model, pipes: tuple[str, ...]) -> list[Part]:
    searched = frozenset(model.searched_names)
    intervals = intervals_for_any_shape(model)
    lanes = [(lane, _terms(lane, intervals, searched)) for lane in Layout(model).lanes]
    conditions = list(_conditions(model, searched))
    pieces: list[Expr | Condition] = [*(term for _, terms in lanes for term in terms), *conditions]

    alone = [frozenset([name]) for name in model.searched_names]
    groups = connected([*alone, *(piece.symbols & searched for piece in pieces)])

    def group_of(piece: Expr | Condition) -> frozenset[str]:
        return groups[min(piece.symbols & searched, default=model.searched[0].name)]

    def share(lane: Expr, terms: list[Expr], group: frozenset[str]) -> Expr:
        own = [term for term in terms if group_of(term) == group]
        return lane if own == terms else reduce(add, own or [number(0)])

    return [
        Part(
            model,
            [name for name in model.searched_names if name in group],
            [share(lane, terms, group) for lane, terms in lanes],
            [condition for condition in conditions if group_of(condition) == group],
        )
        for group in dict.fromkeys(groups.values())
    ]


def _conditions(model: Model, searched: frozenset[str]) -> Iterator[Condition]:
    for buffer, use in model.buffers.items():
        yield from (Condition(buffer, each, symbol(limit_name(buffer))) for each in maximands(use))
    for position, constraint in enumerate(model.constraints, 1):
        names = [operand.name for operand in constraint.operands]
        is_link = isinstance(constraint, Divides) and len(searched.intersection(names)) == 2
        left, right = as_inequality(constraint).operands
        for each in maximands(left):
            yield Condition(
                f"constraint {position}", each, right, Link(*names) if is_link else None
            )


def _terms(lane: Expr, intervals: Intervals, searched: frozenset[str]) -> list[Expr]:
    """Terms that add up to the lane. None is negative, so their order moves only the last bits."""
    terms: list[Expr] = []
    pending: list[tuple[Expr, Expr | None]] = [(lane, None)]
    while pending:
        node, scale = pending.pop()
        varying = [arg for arg in node.args if not searched.isdisjoint(arg.symbols)]
        can_open = len(terms) + len(pending) < MAX_TERMS and len(node.symbols & searched) > 1
        can_open = can_open and all(intervals[arg].non_negative for arg in node.args)
        if can_open and node.op is Op.ADD:
            pending += [(arg, scale) for arg in reversed(node.args)]
        elif can_open and node.op in (Op.MULTIPLY, Op.DIVIDE) and varying == [node.args[0]]:
            pending.append((varying[0], apply(node.op, scale or 1, node.args[1])))
        elif can_open and node.op is Op.MULTIPLY and len(varying) == 1:
            pending.append((varying[0], (scale or number(1)) * node.args[0]))
        else:
            terms.append(node * scale if scale else node)
    return [lane] if any(intervals[each].may_underflow for each in [lane, *terms]) else terms
