"""The part of the standard library that checking code applies to tracked values."""

from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Items, Position, Several, is_tracked
from cpp_eval.symbolic.containers import (
    appended,
    contains,
    element,
    entry,
    find,
    items,
    opaque,
    size,
    widened,
)
from cpp_eval.symbolic.diagrams import Atom, Value, constant
from cpp_eval.symbolic.library import Builtins, Call
from cpp_eval.symbolic.logic import project, select
from cpp_eval.symbolic.operators import BINARY, equal

FUNCTIONS, METHODS = Builtins(), Builtins()
MUTATORS = "resize erase pop_back assign reverse"

FUNCTIONS.add("move forward ref cref make_move_iterator likely unlikely", 1)(
    lambda call: call.arguments[0]
)
FUNCTIONS.add("make_tuple make_pair tie forward_as_tuple")(lambda call: items(call.arguments))
FUNCTIONS.add("to_string printf snprintf strcmp strlen getenv abs fabs ceil floor pow sqrt")(
    lambda call: FREE
)
METHODS.add("get data c_str value release", 1)(lambda call: call.arguments[0])
METHODS.add("reserve str")(lambda call: FREE)
METHODS.add("at", 2)(lambda call: element(*call.arguments[:2]))
METHODS.add("front", 1)(lambda call: entry(call.arguments[0], FALSE))
METHODS.add("empty", 1)(lambda call: equal[size(call.arguments[0]), FALSE])
METHODS.add("count contains", 2)(lambda c: contains(c.arguments[0], c.arguments[1], c.place))
METHODS.add("find", 2)(lambda call: find(call.arguments[0], call.arguments[1], call.place))


@FUNCTIONS.add("size", 1)
@METHODS.add("size length", 1)
def _size(call: Call) -> Value:
    return size(call.arguments[0])


@METHODS.add("back", 1)
def _back(call: Call) -> Value:
    return entry(call.arguments[0], BINARY["-"][_size(call), TRUE])


@FUNCTIONS.add("begin end", 1)
@METHODS.add("begin cbegin end cend", 1)
def _iterator(call: Call) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, Items):
            return constant(Position(atom, len(atom.values) if "end" in call.names[-1] else 0))
        return constant(atom) if isinstance(atom, Several) else FREE

    return project(call.arguments[0], of)


def between(first: Value, last: Value) -> Value:
    """The list from one iterator to another."""

    def of(start: Atom, end: Atom) -> Value:
        if isinstance(start, Position) and isinstance(end, Position):
            is_whole = start.index == 0 and end.index == len(start.items.values)
            whole = constant(start.items)
            return whole if is_whole else items(start.items.values[start.index : end.index])
        return constant(start) if isinstance(start, Several) else FREE

    return project(first, lambda start: project(last, lambda end: of(start, end)))


@FUNCTIONS.add("find count", 3)
def _search(call: Call) -> Value:
    first, last, key = call.arguments[:3]
    return (find if call.names[-1] == "find" else contains)(between(first, last), key, call.place)


@FUNCTIONS.add("max min")
def _extreme(call: Call) -> Value:
    if len(call.arguments) != 2:
        return call.opaque() if any(isinstance(e.only, Items) for e in call.arguments) else FREE
    a, b = call.arguments
    return select[BINARY[">" if call.names[-1] == "max" else "<"][a, b], a, b]


@FUNCTIONS.add("swap", 2)
def _swap(call: Call) -> Value:
    call.assign(0, call.arguments[1])
    call.assign(1, call.arguments[0])
    return FREE


@METHODS.add("push_back emplace_back insert emplace", 2)
def _append(call: Call) -> Value:
    container, *given = call.arguments
    if container is FREE and not is_tracked(given[-1]):
        return FREE
    if len(given) == 1:
        call.assign(0, appended(container, given[0]))
    elif call.names[-1] == "insert":
        call.assign(0, opaque(call.arguments, "insert", call.place))
    else:
        call.assign(0, appended(container, items(given)))
    return FREE


@METHODS.add("clear", 1)
def _clear(call: Call) -> Value:
    if call.arguments[0] is not FREE:
        call.assign(0, items(()))
    return FREE


@METHODS.add(MUTATORS, 1)
def _rearrange(call: Call) -> Value:
    if call.arguments[0] is not FREE:
        call.assign(0, widened(call.arguments[0]))
    return FREE
