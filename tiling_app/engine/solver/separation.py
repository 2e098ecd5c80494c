"""Splits a model into parts that share no searched size, and whose costs only add up."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import add

from dashboard.phrases import say
from tiling_app.engine.evaluation import as_inequality
from tiling_app.engine.expressions import Expr, Op, apply, number, symbol
from tiling_app.engine.model import Divides, Model
from tiling_app.engine.solver.groups import connected
from tiling_app.engine.solver.intervals import Intervals
from tiling_app.engine.solver.layout import Layout, maximands
from tiling_app.engine.solver.parts import (
    Condition,
    Link,
    Part,
    intervals_for_any_shape,
    limit_name,
)
from tiling_app.engine.solver.whole_sums import is_whole

MAX_TERMS = 256  # of one sum
MAX_SHARED = 4  # capacities; each is an axis of a grid


def parts_of(model: Model) -> list[Part]:
    # Models that differ only in the order of their pipes are equal, but their columns are not.
    return _parts_of(model, tuple(model.pipes))


@lru_cache(maxsize=32)
def _parts_of(model: Model, pipes: tuple[str, ...]) -> list[Part]:
    searched = frozenset(model.searched_names)
    intervals = intervals_for_any_shape(model)
    lanes = {lane: _terms(lane, intervals, searched) for lane in Layout(model).lanes}
    conditions = list(_conditions(model, searched))
    sums = _shareable(model, conditions, intervals)

    def grouped() -> dict[str, frozenset[str]]:
        pieces: list[Expr | Condition] = [*map(symbol, model.searched_names)]
        pieces += [term for terms in (*lanes.values(), *sums.values()) for term in terms]
        pieces += [condition for condition in conditions if condition not in sums]
        return connected(piece.symbols & searched for piece in pieces)

    def group_of(piece: Expr | Condition) -> frozenset[str]:
        return groups[min(piece.symbols & searched, default=model.searched[0].name)]

    def share(whole: Expr, terms: list[Expr], group: frozenset[str]) -> Expr:
        own = [term for term in terms if group_of(term) == group]
        return whole if own == terms else reduce(add, own or [number(0)])

    groups = grouped()
    spanning = [each for each in sums if not each.symbols & searched <= group_of(each)]
    sums = {each: sums[each] for each in spanning[:MAX_SHARED]}
    groups = grouped()
    layout = Layout(model, [each.right for each in sums])

    def part(group: frozenset[str]) -> Part:
        loads = {each: share(each.left, terms, group) for each, terms in sums.items()}
        own = [each for each in conditions if each not in sums and group_of(each) == group]
        return Part(
            model,
            layout,
            [name for name in model.searched_names if name in group],
            [share(lane, lanes[lane], group) for lane in layout.lanes],
            list(loads.values()),
            [*own, *(each._replace(left=load) for each, load in loads.items())],
        )

    return [part(group) for group in dict.fromkeys(groups.values())]


def _shareable(
    model: Model, conditions: list[Condition], intervals: Intervals
) -> dict[Condition, list[Expr]]:
    """The terms of each sum under a capacity. They are whole, so they add up exactly in any order.

    A part reports a NaN as soon as it meets one, so where there may be one, it must know alone
    whether a tiling is feasible.
    """
    searched = frozenset(model.searched_names)
    capacities = {*map(limit_name, model.buffers)}
    sums = {
        each: terms
        for each in conditions
        if each.right.op is Op.NUMBER or each.right.name in capacities
        if len(terms := _terms(each.left, intervals, searched)) > 1
        if is_whole(each.left, intervals, below=math.inf)
    }
    if sums and any(math.isnan(intervals[each].least) for each in _formulas(model, conditions)):
        return {}
    return sums


def _formulas(model: Model, conditions: list[Condition]) -> list[Expr]:
    sides = (side for each in conditions for side in (each.left, each.right))
    return [reduce(add, model.pipes.values()), *sides]


def _conditions(model: Model, searched: frozenset[str]) -> Iterator[Condition]:
    for buffer, use in model.buffers.items():
        yield from (Condition(buffer, each, symbol(limit_name(buffer))) for each in maximands(use))
    for position, constraint in enumerate(model.constraints, 1):
        names = [operand.name for operand in constraint.operands]
        is_link = isinstance(constraint, Divides) and len(searched.intersection(names)) == 2
        left, right = as_inequality(constraint).operands
        subject = say("constraint {number}", number=position)
        for each in maximands(left):
            yield Condition(subject, each, right, Link(*names) if is_link else None)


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
