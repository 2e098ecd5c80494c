"""Reading and replacing the parts of lists, maps and objects."""

from collections.abc import Sequence

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import (
    FALSE,
    FREE,
    POSITIVE,
    TRUE,
    Items,
    Mark,
    Object,
    Position,
    Record,
    Several,
    Unknown,
    is_tracked,
)
from cpp_eval.symbolic.diagrams import NOTHING, Atom, Value, constant
from cpp_eval.symbolic.logic import lifted, project, select, union, union_of
from cpp_eval.symbolic.operators import equal

_PAIR = {"first": FALSE, "second": TRUE}  # as indices


def items(values: Sequence[Value]) -> Value:
    return constant(Items(tuple(values)))


def opaque(operands: Sequence[Value], name: str, place: Place) -> Value:
    """The result of something that is not evaluated. It is free only if all its operands are."""
    return constant(Unknown(name, place)) if any(map(is_tracked, operands)) else FREE


def size(container: Value) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, Items):
            return constant(len(atom.values))
        return atom.size if isinstance(atom, Several) else NOTHING if atom == 0 else FREE

    return project(container, of)


def entry(container: Value, index: Value) -> Value:
    """By position, even in a map."""

    def of(atom: Atom) -> Value:
        if isinstance(atom, Items):
            return project(index, lambda each: _at(atom.values, each))
        if isinstance(atom, Several):
            return FREE if atom.element is NOTHING else atom.element
        if isinstance(atom, Object):  # stands for each result of a call that was not evaluated
            return constant(atom)
        return NOTHING if atom == 0 else FREE

    return project(container, of)


def _at(values: tuple[Value, ...], index: Atom) -> Value:
    if isinstance(index, int) and 0 <= index < len(values):
        return values[index]
    return union_of(values) if values else FREE


def element(container: Value, key: Value) -> Value:
    """`container[key]`"""

    def of(atom: Atom) -> Value:
        if isinstance(atom, Items) and atom.is_map:
            found = FREE
            for pair in reversed(atom.values):
                found = select[equal[entry(pair, FALSE), key], entry(pair, TRUE), found]
            return found
        return entry(constant(atom), key)

    return project(container, of)


def member(value: Value, name: str) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, Record):
            return atom.members.get(name, FREE)
        if isinstance(atom, (Items, Object)) and name in _PAIR:
            return entry(constant(atom), _PAIR[name])
        return NOTHING if atom == 0 else FREE

    return project(value, of)


def find(container: Value, key: Value, place: Place) -> Value:
    """An iterator at the key, or at the end."""

    def of(atom: Atom) -> Value:
        if not isinstance(atom, Items):
            return opaque([constant(atom), key], "find", place)
        found = constant(Position(atom, len(atom.values)))
        for index, value in reversed(list(enumerate(atom.values))):
            matches = equal[entry(value, FALSE) if atom.is_map else value, key]
            found = select[matches, constant(Position(atom, index)), found]
        return found

    return project(container, of)


def _is_listed(container: Items, key: Atom) -> Atom:
    if isinstance(key, Mark):
        return Mark.FREE
    wanted = constant(key)
    return int(any(equal[value, wanted] is TRUE for value in container.values))


_listed = lifted(_is_listed)
_in_range = lifted(lambda a: int(a.index < len(a.items.values)) if isinstance(a, Position) else a)


def contains(container: Value, key: Value, place: Place) -> Value:
    if all(map(_is_constant_list, container.atoms)):  # by far the usual case, and cached
        return _listed[container, key]
    return _in_range[find(container, key, place),]


def _is_constant_list(atom: Atom) -> bool:
    return isinstance(atom, Items) and all(
        isinstance(value.only, (int, Object)) for value in atom.values
    )


def part(value: Value, path: Sequence[str | Value]) -> Value:
    for step in path:
        value = member(value, step) if isinstance(step, str) else element(value, step)
    return value


def replaced(value: Value, path: Sequence[str | Value], new: Value) -> Value:
    """The value with the part at `path` replaced."""
    if not path:
        return new
    step, rest = path[0], path[1:]

    def of(atom: Atom) -> Value:
        inner = replaced(part(constant(atom), [step]), rest, new)
        index = _PAIR.get(step) if isinstance(step, str) else step
        if isinstance(atom, Record) and isinstance(step, str):
            return constant(Record(atom.definition, atom.members | {step: inner}))
        if isinstance(atom, Items) and not atom.is_map and index and isinstance(index.only, int):
            return items([inner if n == index.only else e for n, e in enumerate(atom.values)])
        if isinstance(step, str):
            return constant(Record(None, {step: inner})) if is_tracked(inner) else FREE
        return _with_another(atom, inner)

    return project(value, of)


def appended(container: Value, new: Value) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, Items):
            return constant(Items((*atom.values, new), atom.is_map))
        return _with_another(atom, new)

    return project(container, of)


def _with_another(container: Atom, new: Value) -> Value:
    old = container.values if isinstance(container, Items) else ()
    every = (
        union[container.element, new] if isinstance(container, Several) else union_of([*old, new])
    )
    return constant(Several(every, POSITIVE)) if is_tracked(every) else FREE


def widened(value: Value) -> Value:
    """What a counter or a list may hold after any number of further rounds of a loop."""

    def of(atom: Atom) -> Value:
        if isinstance(atom, Items):
            return constant(Several(union_of(atom.values), POSITIVE if atom.values else FREE))
        if isinstance(atom, Position):
            return FREE if not atom.items.values else constant(Several(union_of(atom.items.values)))
        return FREE if isinstance(atom, (int, bytes, Mark)) else constant(atom)

    return project(value, of)
