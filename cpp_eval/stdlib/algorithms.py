"""`<algorithm>`, `<numeric>` and `<iterator>`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cmp_to_key
from itertools import pairwise

from cpp_eval.errors import CppError
from cpp_eval.host import CALLABLE, PLACE, Library
from cpp_eval.machine import Machine
from cpp_eval.operators import apply, is_true
from cpp_eval.pointers import POSITION, Position
from cpp_eval.scalars import INT64
from cpp_eval.scope import Slot
from cpp_eval.templates import Parametrised, only_types
from cpp_eval.values import (
    AUTO,
    Braces,
    Object,
    Reference,
    Type,
    as_object,
    assign,
    bind,
    call,
    copy,
    inapplicable,
    key_of,
    take,
    type_of,
)
from dashboard.phrases import say

STD = Library()
RANGE = (POSITION, POSITION)


class BackInserter(Object):
    type = Type()

    def __init__(self, container: Object) -> None:
        self.container = container


def _places(run: Machine, start: Position, end: Position) -> list[Slot]:
    return start.span(run, start.distance_to(end))


def _write(run: Machine, output: object, values: Sequence[object]) -> object:
    if isinstance(output, BackInserter):
        for value in values:
            output.container.call_method(run, "push_back", [value])
        return output
    start = POSITION.for_host(run, output)
    for place, value in zip(start.span(run, len(values)), values, strict=True):
        assign(run, place, value)
    return start.moved(len(values))


def _tests(run: Machine, start: Position, end: Position, test: object) -> Iterator[bool]:
    test = copy(run, test)
    return (is_true(call(run, test, [place])) for place in _places(run, start, end))


def _equalities(run: Machine, start: Position, end: Position, wanted: object) -> Iterator[bool]:
    return (is_true(apply(run, "==", place, wanted)) for place in _places(run, start, end))


def _add_searches(
    suffix: str, matches: Callable[[Machine, Position, Position, object], Iterator[bool]]
) -> None:
    """`find`, `count`, `remove` and `replace`, by value or (with `_if`) by predicate."""

    @STD.function(f"std::find{suffix}", *RANGE, AUTO)
    def find(run: Machine, start: Position, end: Position, what: object) -> Position:
        hits = (start.moved(at) for at, hit in enumerate(matches(run, start, end, what)) if hit)
        return next(hits, end)

    @STD.function(f"std::count{suffix}", *RANGE, AUTO)
    def count(run: Machine, start: Position, end: Position, what: object) -> int:
        return INT64.cast(sum(matches(run, start, end, what)))

    @STD.function(f"std::remove{suffix}", *RANGE, AUTO)
    def remove(run: Machine, start: Position, end: Position, what: object) -> object:
        marked = zip(start.values_up_to(run, end), matches(run, start, end, what), strict=True)
        return _write(run, start, [value for value, hit in marked if not hit])

    @STD.function(f"std::replace{suffix}", *RANGE, AUTO, AUTO)
    def replace(run: Machine, start: Position, end: Position, what: object, new: object) -> None:
        for place, hit in zip(
            _places(run, start, end), matches(run, start, end, what), strict=True
        ):
            if hit:
                assign(run, place, new)


_add_searches("", _equalities)
_add_searches("_if", _tests)
STD.function("std::any_of", *RANGE, AUTO)(lambda *arguments: any(_tests(*arguments)))
STD.function("std::all_of", *RANGE, AUTO)(lambda *arguments: all(_tests(*arguments)))
STD.function("std::none_of", *RANGE, AUTO)(lambda *arguments: not any(_tests(*arguments)))


@STD.function("std::back_inserter", AUTO)
def _back_inserter(run: Machine, container: object) -> BackInserter:
    return BackInserter(as_object(container))


@STD.function("std::distance", *RANGE)
def _distance(run: Machine, start: Position, end: Position) -> int:
    return INT64.cast(start.distance_to(end))


@STD.function("std::next", POSITION)
@STD.function("std::next", POSITION, INT64)
def _next(run: Machine, position: Position, distance: int = 1) -> Position:
    return position.moved(distance)


@STD.function("std::prev", POSITION)
@STD.function("std::prev", POSITION, INT64)
def _previous(run: Machine, position: Position, distance: int = 1) -> Position:
    return position.moved(-distance)


@STD.function("std::for_each", *RANGE, AUTO)
def _for_each(run: Machine, start: Position, end: Position, function: object) -> object:
    function = copy(run, function)
    for place in _places(run, start, end):
        call(run, function, [place])
    return function


@STD.function("std::transform", *RANGE, AUTO, AUTO)
def _transform(
    run: Machine, start: Position, end: Position, output: object, function: object
) -> object:
    for place in _places(run, start, end):
        output = _write(run, output, [call(run, function, [place])])
    return output


@STD.function("std::copy", *RANGE, AUTO)
def _copy(run: Machine, start: Position, end: Position, output: object) -> object:
    return _write(run, output, start.values_up_to(run, end))


@STD.function("std::copy_if", *RANGE, AUTO, AUTO)
def _copy_if(run: Machine, start: Position, end: Position, output: object, test: object) -> object:
    marked = zip(start.values_up_to(run, end), _tests(run, start, end, test), strict=True)
    return _write(run, output, [value for value, hit in marked if hit])


@STD.function("std::fill_n", AUTO, INT64, AUTO)
def _fill_n(run: Machine, output: object, count: int, value: object) -> object:
    run.spend(max(count, 0))
    return _write(run, output, [value] * count)


@STD.function("std::fill", *RANGE, AUTO)
def _fill(run: Machine, start: Position, end: Position, value: object) -> None:
    _fill_n(run, start, start.distance_to(end), value)


@STD.function("std::iota", *RANGE, AUTO)
def _iota(run: Machine, start: Position, end: Position, first: object) -> None:
    for offset, place in enumerate(_places(run, start, end)):
        assign(run, place, take(run, type_of(first), apply(run, "+", first, offset)))


@STD.function("std::reverse", *RANGE)
def _reverse(run: Machine, start: Position, end: Position) -> None:
    _write(run, start, [copy(run, value) for value in start.values_up_to(run, end)[::-1]])


@STD.function("std::unique", *RANGE)
def _unique(run: Machine, start: Position, end: Position) -> object:
    values = start.values_up_to(run, end)
    changes = [new for old, new in pairwise(values) if not is_true(apply(run, "==", old, new))]
    return _write(run, start, values[:1] + changes)


def _is_less(run: Machine, left: object, right: object, less: object = None) -> bool:
    run.spend(1)
    return is_true(call(run, less, [left, right]) if less else apply(run, "<", left, right))


@STD.function("std::sort", *RANGE)
@STD.function("std::sort", *RANGE, AUTO)
def _sort(run: Machine, start: Position, end: Position, less: object = None) -> None:
    order = cmp_to_key(lambda left, right: -_is_less(run, left, right, less))
    values = sorted(start.values_up_to(run, end), key=order)
    _write(run, start, [copy(run, value) for value in values])
    for left, right in pairwise(start.values_up_to(run, end)):
        if not _is_less(run, left, right, less) and key_of(left) != key_of(right):
            raise CppError(say("the order of ties in std::sort depends on the compiler"))


@STD.function("std::accumulate", *RANGE, AUTO)
@STD.function("std::accumulate", *RANGE, AUTO, AUTO)
def _accumulate(
    run: Machine, start: Position, end: Position, initial: object, combine: object = None
) -> object:
    total = Slot(copy(run, initial))
    for place in _places(run, start, end):
        operands = (total, place)
        assign(run, total, call(run, combine, operands) if combine else apply(run, "+", *operands))
    return total.value


class Extreme(Object, Parametrised):
    """`std::min` or `std::max`, of two values or of a braced list."""

    type = CALLABLE

    def __init__(self, name: str, operand: Type = PLACE) -> None:
        self.name, self.operand = name, operand

    def instantiate(self, run: Machine, arguments: Sequence[object]) -> "Extreme":
        return Extreme(self.name, Reference(*only_types(self.name, arguments, 1)))

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        match arguments:
            case [Braces(items=[_, *_] as given)] | ([_, _] as given):
                best, *others = (bind(run, self.operand, each) for each in given)
            case _:
                raise inapplicable(self.name, *arguments)
        for other in others:
            lower, higher = (other, best) if self.name == "std::min" else (best, other)
            best = other if _is_less(run, lower, higher) else best
        return best


STD.add("std::min", Extreme("std::min"))
STD.add("std::max", Extreme("std::max"))
