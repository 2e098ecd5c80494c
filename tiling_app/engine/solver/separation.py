"""Splits a model into parts that share no searched size, and whose costs only add up.

A lane is a pipe, or one argument of a pipe that is a max. A load is a part's use of a capacity
that several parts share.
"""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from operator import add
from typing import NamedTuple

from dashboard.phrases import Message, say
from tiling_app.engine.evaluation import as_inequality
from tiling_app.engine.expressions import Expr, Op, apply, ceil, floor, number, symbol, walk
from tiling_app.engine.model import Divides, Model
from tiling_app.engine.solver.intervals import Intervals

MAX_LANES = 8  # of one pipe
MAX_TERMS = 256  # of one sum
MAX_SHARED = 4  # capacities; each is an axis of a grid


class Lane(NamedTuple):
    pipe: str
    cost: Expr
    fork: int  # 0 if it is a whole pipe, or else a number shared by its pipe's lanes


class Condition(NamedTuple):
    """`left <= right`."""

    subject: Message
    left: Expr
    right: Expr

    @property
    def symbols(self) -> frozenset[str]:
        return self.left.symbols | self.right.symbols


class Part(NamedTuple):
    names: list[str]
    lanes: list[Expr]  # its share of each
    loads: list[Expr]
    conditions: list[Condition]


def limit_name(buffer: str) -> str:
    return f"limit {buffer}"


def lanes_of(model: Model) -> Iterator[Lane]:
    for fork, (pipe, cost) in enumerate(model.pipes.items(), 1):
        if 1 < len(costs := _maximands(cost)) <= MAX_LANES:
            yield from (Lane(pipe, each, fork) for each in costs)
        else:
            yield Lane(pipe, cost, 0)


def conditions_of(model: Model) -> Iterator[Condition]:
    for buffer, use in model.buffers.items():
        yield from (Condition(buffer, each, symbol(limit_name(buffer))) for each in _maximands(use))
    axes = {*model.shape_names, *model.searched_names}
    for position, constraint in enumerate(model.constraints, 1):
        subject = say("constraint {number}", number=position)
        left, right = constraint.operands
        if isinstance(constraint, Divides) and {left.name, right.name} <= axes:
            # The same as a remainder of 0, and far cheaper to bound.
            yield Condition(subject, left, right)
            yield Condition(subject, ceil(right / left), floor(right / left))
        else:
            left, right = as_inequality(constraint).operands
            yield from (Condition(subject, each, right) for each in _maximands(left))


def ordered_pairs(model: Model, conditions: list[Condition]) -> set[tuple[Expr, ...]]:
    """Pairs that have `left <= right` at every feasible tiling."""
    pairs = {
        left.args if left.op is Op.SUBTRACT and right is number(0) else (left, right)
        for _, left, right in conditions
    }
    for middle in map(symbol, model.searched_names):
        below = [left for left, right in pairs if right is middle]
        pairs.update(product(below, [right for left, right in pairs if left is middle]))
    return pairs


def separate(
    model: Model, lanes: list[Lane], conditions: list[Condition], intervals: Intervals
) -> tuple[list[Part], list[Expr]]:
    """The parts, and the capacities that they share."""
    searched = intervals.varying
    terms = [_terms(lane.cost, intervals) for lane in lanes]

    def grouped(sums: dict[Condition, list[Expr]]) -> dict[str, frozenset[str]]:
        pieces: list[Expr | Condition] = [*map(symbol, model.searched_names)]
        pieces += [term for each in (*terms, *sums.values()) for term in each]
        pieces += [condition for condition in conditions if condition not in sums]
        return connected(piece.symbols & searched for piece in pieces)

    def group_of(piece: Expr | Condition) -> frozenset[str]:
        return groups[min(piece.symbols & searched, default=model.searched[0].name)]

    def share(whole: Expr, terms: list[Expr], group: frozenset[str]) -> Expr:
        own = [term for term in terms if group_of(term) == group]
        return whole if own == terms else reduce(add, own or [number(0)])

    sums = _shareable(model, conditions, intervals)
    groups = grouped(sums)
    spanning = [each for each in sums if not each.symbols & searched <= group_of(each)]
    sums = {each: sums[each] for each in spanning[:MAX_SHARED]}
    groups = grouped(sums)

    def part(group: frozenset[str]) -> Part:
        loads = {each: share(each.left, terms, group) for each, terms in sums.items()}
        own = [each for each in conditions if each not in sums and group_of(each) == group]
        return Part(
            [name for name in model.searched_names if name in group],
            [share(lane.cost, each, group) for lane, each in zip(lanes, terms, strict=True)],
            list(loads.values()),
            [*own, *(each._replace(left=load) for each, load in loads.items())],
        )

    return [part(group) for group in dict.fromkeys(groups.values())], [each.right for each in sums]


def connected(meetings: Iterable[frozenset[str]]) -> dict[str, frozenset[str]]:
    """The group of each name, where names that meet, directly or not, are in one group."""
    groups: dict[str, frozenset[str]] = {}
    for names in meetings:
        joined = names.union(*(groups.get(name, ()) for name in names))
        groups |= dict.fromkeys(joined, joined)
    return groups


def _maximands(formula: Expr) -> list[Expr]:
    """What a formula is the maximum of: itself, unless it is a max."""
    inner = walk([formula], lambda node: node.op is not Op.MAX)
    found = [arg for node in inner for arg in node.args if arg.op is not Op.MAX]
    return list(dict.fromkeys(found or [formula]))


def _shareable(
    model: Model, conditions: list[Condition], intervals: Intervals
) -> dict[Condition, list[Expr]]:
    """The terms of each sum under a capacity. They are whole, so they add up exactly in any order.

    A part reports a NaN as soon as it meets one, so where there may be one, it must know alone
    whether a tiling is feasible.
    """
    capacities = {*map(limit_name, model.buffers)}
    sums = {
        each: terms
        for each in conditions
        if each.right.op is Op.NUMBER or each.right.name in capacities
        if len(terms := _terms(each.left, intervals)) > 1
        if intervals.is_whole(each.left, most=math.inf)
    }
    sides = (side for each in conditions for side in (each.left, each.right))
    formulas = [reduce(add, model.pipes.values()), *sides]
    return sums if sums and all(map(intervals.is_defined, formulas)) else {}


def _terms(lane: Expr, intervals: Intervals) -> list[Expr]:
    """Terms that add up to the lane. None is negative, so their order moves only the last bits."""
    terms: list[Expr] = []
    pending: list[tuple[Expr, Expr | None]] = [(lane, None)]
    while pending:
        node, scale = pending.pop()
        varying = [arg for arg in node.args if not intervals.is_fixed(arg)]
        can_open = (
            len(terms) + len(pending) < MAX_TERMS and len(node.symbols & intervals.varying) > 1
        )
        can_open = can_open and all(map(intervals.non_negative, node.args))
        if can_open and node.op is Op.ADD:
            pending += [(arg, scale) for arg in reversed(node.args)]
        elif can_open and node.op in (Op.MULTIPLY, Op.DIVIDE) and varying == [node.args[0]]:
            pending.append((varying[0], apply(node.op, scale or 1, node.args[1])))
        elif can_open and node.op is Op.MULTIPLY and len(varying) == 1:
            pending.append((varying[0], (scale or number(1)) * node.args[0]))
        else:
            terms.append(node * scale if scale else node)
    return [lane] if len(terms) == 1 or any(map(intervals.may_underflow, [lane, *terms])) else terms
