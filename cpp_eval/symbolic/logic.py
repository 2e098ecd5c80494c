"""Conditions, and how the values of two paths are merged.

A reach says, for each combination of inputs, whether a run gets to some point: NEVER, SURELY (for
some choice of the free values), or PERHAPS (if something unknown allows it).
"""

from collections.abc import Callable
from functools import reduce
from types import NoneType

from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Mark, Record, Symbol, Unknown, one_of
from cpp_eval.symbolic.diagrams import (
    LEAF,
    NOTHING,
    Atom,
    Operation,
    Value,
    branch,
    constant,
    substitute,
)

NEVER, PERHAPS, SURELY = constant("never"), constant("perhaps"), constant("surely")
_FIRST, _SECOND, _EITHER, _DOUBTFUL = map(constant, ("first", "second", "either", "doubtful"))


def _both(a: Value, b: Value) -> Value | None:
    if a is b or a is NEVER or b is SURELY:
        return a
    return b if b is NEVER or a is SURELY else None


def _either(a: Value, b: Value) -> Value | None:
    if a is b or a is SURELY or b is NEVER:
        return a
    return b if b is SURELY or a is NEVER else None


both = Operation(lambda *_: PERHAPS, _both)
either = Operation(lambda *_: PERHAPS, _either)
possibly = Operation(lambda reach: NEVER if reach is NEVER else SURELY)
never = Operation(lambda reach: SURELY if reach is NEVER else NEVER)
surely = Operation(lambda reach: SURELY if reach is SURELY else NEVER)


def _truths(value: Value) -> set[bool]:
    found = set()
    for atom in value.atoms:
        if atom is Mark.FREE:
            found |= {True, False}
        elif atom is not Mark.DOUBT and not isinstance(atom, Unknown):
            found.add(bool(atom.number) if isinstance(atom, Symbol) else atom != 0)
    return found


def _reach_of(value: Value, truth: bool) -> Value:
    truths = _truths(value)
    has_unknown = any(isinstance(atom, Unknown) for atom in value.atoms)
    if truth not in truths:
        return PERHAPS if has_unknown else NEVER
    return PERHAPS if Mark.DOUBT in value.atoms and (has_unknown or len(truths) > 1) else SURELY


when_true = Operation(lambda value: _reach_of(value, True))
when_false = Operation(lambda value: _reach_of(value, False))
unknown_in = Operation(
    lambda value: SURELY if any(isinstance(atom, Unknown) for atom in value.atoms) else NEVER
)
# The way into a branch that reports an error. A caller avoids it wherever free values allow.
unavoidable = Operation(lambda failing, passing: NEVER if passing is SURELY else failing)


def _trivial_union(a: Value, b: Value) -> Value | None:
    return a if a is b or b is NOTHING else b if a is NOTHING else None


union = Operation(lambda a, b: one_of(a.atoms | b.atoms), _trivial_union)
_doubted = Operation(lambda value: one_of({*value.atoms, Mark.DOUBT}))


def union_of(values: list[Value] | tuple[Value, ...]) -> Value:
    return reduce(lambda a, b: union[a, b], values, NOTHING)


def _selection(first: Value, second: Value) -> Value:
    if first is NEVER:
        return NOTHING if second is NEVER else _SECOND
    if second is NEVER:
        return _FIRST
    return _EITHER if first is SURELY and second is SURELY else _DOUBTFUL


def _without_gaps(level: int, children: tuple[Value, ...]) -> Value:
    """Where neither path goes, any answer will do. A sibling's keeps the diagram small."""
    if NOTHING in children:
        filler = next((child for child in children if child is not NOTHING), NOTHING)
        children = tuple([filler if child is NOTHING else child for child in children])
    return branch(level, children)


# From the reaches of two paths, which of their values holds after they meet.
selector = Operation(_selection, build=_without_gaps)


def _trivial_choice(selection: Value, a: Value, b: Value) -> Value | None:
    if a is b or selection is _FIRST:
        return a
    if selection is _SECOND:
        return b
    return NOTHING if selection is NOTHING else None


def _chosen(selection: Value, a: Value, b: Value) -> Value:
    return union[a, b] if selection is _EITHER else _doubted[union[a, b],]


_choose = Operation(_chosen, _trivial_choice)


def merge(selection: Value, a: Value, b: Value) -> Value:
    """Objects of one class merge member by member, or each assignment would double them."""
    first, second = a.only, b.only
    if (
        a is not b
        and isinstance(first, Record)
        and isinstance(second, Record)
        and first.definition is second.definition
    ):
        members = {
            name: merge(selection, first.members.get(name, FREE), second.members.get(name, FREE))
            for name in first.members | second.members
        }
        return constant(Record(first.definition, members))
    return _choose[selection, a, b]


def _trivial_select(condition: Value, a: Value, b: Value) -> Value | None:
    return a if condition is TRUE else b if condition is FALSE else None


def _selected(condition: Value, a: Value, b: Value) -> Value:
    return _choose[_selection(when_true[condition,], when_false[condition,]), a, b]


select = Operation(_selected, _trivial_select)  # condition ? a : b


def project(value: Value, function: Callable[[Atom], Value]) -> Value:
    """Applies a function to each atom. What is unknown stays unknown."""

    def at_leaf(node: Value) -> Value:
        if node.only is not None:
            return node if isinstance(node.only, Unknown) else function(node.only)
        atoms = node.atoms - {Mark.DOUBT}
        results = [constant(a) if isinstance(a, Unknown) else function(a) for a in atoms]
        result = union_of(results)
        return _doubted[result,] if atoms != node.atoms and len(set(results)) > 1 else result

    return at_leaf(value) if value.level == LEAF else substitute(value, at_leaf)


def lifted(function: Callable[..., Atom | None]) -> Operation:
    """The operation that applies a function of one or two atoms. None is no result."""

    def at_leaves(*operands: Value) -> Value:
        atoms = [each.only for each in operands]
        if {NoneType, Unknown}.isdisjoint(map(type, atoms)):
            result = function(*atoms)
            return NOTHING if result is None else constant(result)
        found: set[Atom] = set()
        rows: list[tuple[Atom, ...]] = [()]
        for operand in operands:
            found.update(a for a in operand.atoms if a is Mark.DOUBT or isinstance(a, Unknown))
            rows = [(*row, atom) for row in rows for atom in operand.atoms - found]
        results = {function(*row) for row in rows}
        return one_of((found | results) - {None})

    return Operation(at_leaves)
