"""A part of a model: some of its sizes, with their conditions and their share of each cost."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from dashboard.phrases import Message, say
from tiling_app.engine.evaluation import undefined_error
from tiling_app.engine.expressions import Expr, Op, number, symbol
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import MAX_SIZE, Model
from tiling_app.engine.program import Flags, Floats, Program, Values
from tiling_app.engine.solver.intervals import Intervals
from tiling_app.engine.solver.layout import Layout

MAX_NUMBERS_AT_ONCE = 2**24  # 128 MiB of doubles


def limit_name(buffer: str) -> str:
    return f"limit {buffer}"


class Link(NamedTuple):
    """One searched size divides another."""

    divisor: str
    multiple: str


class Condition(NamedTuple):
    """`left <= right`."""

    subject: Message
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

    def can_take(self, cells: int) -> bool:
        return cells * self.sides.width <= MAX_NUMBERS_AT_ONCE

    def __call__(self, values: Values, extent: tuple[int, ...]) -> Flags:
        return unbroken(self.sides(values), extent)


def unbroken(sides: Sequence[Floats], extent: tuple[int, ...]) -> Flags:
    broken = np.zeros(extent, dtype=bool)
    for left, right in zip(sides[::2], sides[1::2], strict=True):
        broken |= left > right
    return ~broken


class Part:
    def __init__(
        self,
        model: Model,
        layout: Layout,
        names: list[str],
        lanes: list[Expr],
        loads: list[Expr],
        conditions: list[Condition],
    ) -> None:
        self.model = model
        self.names = names
        self.layout = layout
        self.lanes = lanes  # its share of each
        self.loads = loads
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
        return Program([*self.layout.with_subtotal(self.lanes), *self.loads])

    @cached_property
    def _check(self) -> Check:
        return Check((condition.left, condition.right) for condition in self.conditions)

    def can_take(self, rows: int) -> bool:
        """Whether so many candidates can be computed at once."""
        return self._check.can_take(rows) and rows * self._costs.width <= MAX_NUMBERS_AT_ONCE

    def columns(self, amounts: Iterable[Floats], sizes: Floats) -> Floats:
        """`amounts` are the lanes, the subtotal and the loads."""
        columns = np.zeros((self.layout.height, sizes.shape[1]))
        lines = [*range(self.layout.subtotal + 1), *range(self.layout.height)[self.layout.loads]]
        for line, amount in zip(lines, amounts, strict=True):
            columns[line] = amount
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
    def _subjects(self) -> list[Message]:
        sides = (condition.subject for condition in self.conditions for _ in range(2))
        return [
            *self.layout.pipes,
            say("the sum of the pipes"),
            *(say("a shared buffer") for _ in self.loads),
            *sides,
        ]


def intervals_for_any_shape(model: Model) -> Intervals:
    domain = dict.fromkeys(model.shape_names, (1.0, float(MAX_SIZE)))
    domain |= {axis.name: (axis.align, 2.0 * MAX_SIZE) for axis in model.searched}
    limits = dict.fromkeys(map(limit_name, model.buffers), 0.0)  # compared with, never computed on
    return Intervals(domain, fixed_values(model) | limits)
