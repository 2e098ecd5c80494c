"""`std::vector`, `std::array`, `std::initializer_list` and the language's own arrays."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from cpp_eval.errors import CppError, container_changed, out_of_range
from cpp_eval.host import PLACE, HostObject, method
from cpp_eval.machine import Machine
from cpp_eval.pointers import POSITION, Position
from cpp_eval.scalars import BOOL, CHAR, UINT64, ScalarType, as_integer
from cpp_eval.scope import Bits, Element, Scope, load
from cpp_eval.values import (
    AUTO,
    AnyType,
    Braces,
    Fit,
    Type,
    Unset,
    compare_keys,
    copy,
    decayed,
    key_of,
    mismatch,
    take,
)
from dashboard.phrases import say

Kind = Literal["std::vector", "std::array", "std::initializer_list", "array"]


class ListType(Type):
    def __init__(self, kind: Kind, element: Type, length: int | AnyType | None = None) -> None:
        self.template, self.element, self.length = kind, element, length
        self.arguments = (element, length)
        self.name = f"{kind}<{str(element)[:200]}>"
        self.can_be_cleared = kind == "std::vector"

    @property
    def members(self) -> Scope:  # type: ignore[override]
        members = Scope(is_local=False)
        members.names.update(value_type=self.element, size_type=UINT64)
        members.names.update(iterator=POSITION, const_iterator=POSITION)
        return members

    def fit(self, run: Machine, value: object) -> Fit:
        if isinstance(value, Braces):
            run.spend(len(value.items))
            fits = max((self.element.fit(run, item) for item in value.items), default=Fit.EXACT)
            return fits if self.template != "std::vector" else max(fits, Fit.CONSTRUCTED)
        if self.holds(value):
            return Fit.EXACT
        is_list = ListType("std::initializer_list", self.element).holds(value)
        return Fit.CONSTRUCTED if is_list and self.template == "std::vector" else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        if isinstance(value, Braces):
            return self._from_braces(run, value)
        if isinstance(value, List) and self.fit(run, value) is not Fit.NONE:
            return self.holding(self.converted(run, value.items))
        if type(value) is str and self.template == "array" and self.element is CHAR:
            return value
        raise self.mismatch(value)

    def _from_braces(self, run: Machine, braces: Braces) -> object:
        items = braces.items
        if len(items) == 1 and self.holds(items[0]):
            return self.convert(run, items[0])
        inner = items[0] if len(items) == 1 else None
        if isinstance(inner, Braces) and self.template == "std::array":
            items = inner.items
        is_other_form = isinstance(inner, Braces) or len(items) == 2  # `{{a, b, c}}`, `{count, a}`
        if is_other_form and self.template == "std::vector" and self.fit(run, braces) is Fit.NONE:
            return self.construct(run, items)
        converted = self.converted(run, items)
        if isinstance(self.length, int):
            if len(items) > self.length:
                raise CppError(say("too many values for an array of {count}", count=self.length))
            converted += self.repeated(run, self.length - len(items))
        elif self.template == "array":
            return ListType("array", self.element, len(items)).holding(converted)
        return self.holding(converted)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        match [decayed(load(argument)) for argument in arguments]:
            case []:
                return self._from_braces(run, Braces([]))
            case [int(count), *value] if len(value) <= 1 and self.template == "std::vector":
                return self.holding(self.repeated(run, UINT64.cast(count), *value))
            case [Position() as start, Position() as end]:
                return self.holding(self.converted(run, start.values_up_to(run, end)))
        return super().construct(run, arguments)

    def default(self, run: Machine) -> object:
        if not isinstance(self.length, int):
            return self.holding([])
        run.spend(self.length)
        return self.holding([self.element.default(run) for _ in range(self.length)])

    def for_host(self, run: Machine, argument: object) -> tuple[object, ...]:
        value = load(argument)
        if isinstance(value, Braces) and self._needs_no_conversion(value.items):
            return tuple(value.items)
        return _as_tuple(as_list(take(run, self, argument)))

    def size(self) -> int | None:
        entry = self.element.size()
        return self.length * entry if entry and isinstance(self.length, int) else None

    def holding(self, items: list[object]) -> "List":
        if self.template != "std::vector":
            return List(self, items)
        return Vector(self, Bits(items) if self.element is BOOL else items)

    def converted(self, run: Machine, items: Sequence[object]) -> list[object]:
        run.allocate(len(items))
        if self._needs_no_conversion(items):
            return list(items)
        run.spend(len(items))
        return [self.element.convert(run, item) for item in items]

    def _needs_no_conversion(self, items: Sequence[object]) -> bool:
        return set(map(type, items)) <= {self.element.representation}

    def repeated(self, run: Machine, count: int, *value: object) -> list[object]:
        if not count:
            return []
        run.allocate(count)
        first = take(run, self.element, *value) if value else self.element.construct(run, ())
        if isinstance(self.element, ScalarType):
            return [first] * count
        run.spend(count)
        return [copy(run, first) for _ in range(count)]


def vector_of(element: Type) -> ListType:
    return ListType("std::vector", element)


class Container(HostObject):
    items: list[object]

    def in_order(self) -> list[object]:
        return self.items

    def elements(self) -> Iterator[object]:
        items = self.in_order()
        count = len(items)
        for index in range(count):
            yield Element(items, index)
            if self.items is not items or len(items) != count:
                raise container_changed()

    def key(self) -> tuple[object, ...]:
        return tuple(map(key_of, self.in_order()))

    @method("size")
    def size(self, run: Machine) -> int:
        return UINT64.cast(len(self.items))

    @method("empty")
    def empty(self, run: Machine) -> bool:
        return not self.items

    @method("begin cbegin data")
    def begin(self, run: Machine) -> Position:
        return Position(self.in_order(), 0)

    @method("end cend")
    def end(self, run: Machine) -> Position:
        return Position(self.items, len(self.items))

    @method("rbegin crbegin")
    def rbegin(self, run: Machine) -> Position:
        return Position(self.in_order(), len(self.items) - 1, -1)

    @method("rend crend")
    def rend(self, run: Machine) -> Position:
        return Position(self.items, -1, -1)

    @method("reserve", UINT64)
    @method("shrink_to_fit")
    def reserve(self, run: Machine, count: int = 0) -> None:
        pass


class List(Container):
    type: ListType

    def __init__(self, own_type: ListType, items: list[object]) -> None:
        self.type, self.items = own_type, items

    def start(self) -> Position | None:
        return Position(self.items, 0) if self.type.template == "array" else None

    def copy(self, run: Machine) -> Self:
        return type(self)(self.type, type(self.items)(self.type.converted(run, self.items)))

    def assigned(self, run: Machine, new: Self) -> Self:
        self.items[:] = new.items
        return self

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator == "[]":
            return Element(self.items, as_integer(load(operands[1])))
        if start := self.start():
            return start.operate(run, operator, operands)
        run.spend(len(self.items))
        return compare_keys(operator, operands)

    @method("at", UINT64)
    @method("front")
    def at(self, run: Machine, index: int = 0) -> Element:
        return Element(self.items, index)

    @method("back")
    def back(self, run: Machine) -> Element:
        return Element(self.items, len(self.items) - 1)

    @method("fill", AUTO)
    def fill(self, run: Machine, value: object) -> None:
        self.items[:] = self.type.repeated(run, len(self.items), value)


class Vector(List):
    def _index(self, run: Machine, position: Position) -> int:
        index = Position(self.items, 0).distance_to(position)
        if not 0 <= index <= len(self.items):
            raise out_of_range(index, len(self.items))
        run.allocate(len(self.items) - index)
        return index

    @method("push_back", PLACE)
    def push_back(self, run: Machine, value: object) -> None:
        run.allocate(1)
        self.items.append(take(run, self.type.element, value))

    @method("emplace_back", rest=PLACE)
    def emplace_back(self, run: Machine, *arguments: object) -> Element:
        run.allocate(1)
        self.items.append(self.type.element.construct(run, arguments))
        return self.back(run)

    @method("swap", AUTO)
    def swap(self, run: Machine, other: object) -> None:
        theirs = as_list(other)
        self.items, theirs.items = theirs.items, self.items

    @method("pop_back")
    def pop_back(self, run: Machine) -> None:
        del self.items[self.back(run).index]

    @method("clear")
    def clear(self, run: Machine) -> None:
        self.items.clear()

    @method("assign", rest=AUTO)
    def assign(self, run: Machine, *arguments: object) -> None:
        self.items[:] = as_list(self.type.construct(run, arguments)).items

    @method("resize", UINT64)
    @method("resize", UINT64, AUTO)
    def resize(self, run: Machine, count: int, *value: object) -> None:
        self.items[count:] = self.type.repeated(run, max(0, count - len(self.items)), *value)

    @method("insert", POSITION, rest=AUTO)
    def insert(self, run: Machine, position: Position, *what: object) -> Position:
        index = self._index(run, position)
        if len(what) == 1 and self.type.fit(run, what[0]) is Fit.NONE:
            what = (1, *what)
        self.items[index:index] = as_list(self.type.construct(run, what)).items
        return Position(self.items, index)

    @method("erase", POSITION)
    @method("erase", POSITION, POSITION)
    def erase(self, run: Machine, start: Position, end: Position | None = None) -> Position:
        index = self._index(run, start)
        stop = Element(self.items, index).index + 1 if end is None else self._index(run, end)
        del self.items[index:stop]
        return Position(self.items, index)


def as_list(value: object) -> List:
    if not isinstance(value, List):
        raise mismatch("std::vector", value)
    return value


def _as_tuple(values: List) -> tuple[object, ...]:
    if isinstance(values.type.element, ListType):
        return tuple(_as_tuple(as_list(item)) for item in values.items)
    for item in values.items:
        if isinstance(item, Unset):
            raise values.type.element.mismatch(item)
    return tuple(values.items)
