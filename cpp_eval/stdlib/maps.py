"""`std::map`, `std::set` and their unordered kin."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Self

from cpp_eval.errors import CppError, undefined_result
from cpp_eval.host import PLACE, method
from cpp_eval.machine import Machine
from cpp_eval.pointers import POSITION, Position
from cpp_eval.scalars import BOOL, UINT64
from cpp_eval.scope import Entries, Scope, Slot, load
from cpp_eval.stdlib.sequences import Container, List
from cpp_eval.stdlib.tuples import Tuple, TupleType
from cpp_eval.values import AUTO, Braces, Fit, Type, compare_keys, decayed, key_of, take
from dashboard.phrases import say

_ENTRIES_PER_ELEMENT = 64  # an insertion copies pointers to the entries, which is cheap


class KeyedType(Type):
    can_be_cleared = True

    def __init__(self, name: str, key: Type, mapped: Type | None = None) -> None:
        self.name = self.template = name
        self.key, self.mapped = key, mapped
        self.arguments = (key, mapped)
        self.entry = TupleType([key, mapped]) if mapped else key
        self.members = Scope(is_local=False)
        self.members.names.update(iterator=POSITION, const_iterator=POSITION)

    def fit(self, run: Machine, value: object) -> Fit:
        if not isinstance(value, Braces):
            return super().fit(run, value)
        fits = [self.entry.fit(run, item) for item in value.items]
        return Fit.NONE if Fit.NONE in fits else Fit.CONSTRUCTED

    def convert(self, run: Machine, value: object) -> object:
        if isinstance(value, Braces) and not any(map(self.holds, value.items)):
            return self.holding(run, value.items)
        if isinstance(value, List) and value.type.template == "std::initializer_list":
            return self.holding(run, value.items)
        return super().convert(run, value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        match [decayed(load(argument)) for argument in arguments]:
            case []:
                return self.holding(run, [])
            case [Position() as start, Position() as end]:
                return self.holding(run, start.values_up_to(run, end))
        return super().construct(run, arguments)

    def holding(self, run: Machine, entries: Sequence[object]) -> "Keyed":
        keyed = Keyed(self)
        for entry in entries:
            keyed.insert(run, entry)
        return keyed


class Keyed(Container):
    type: KeyedType
    items: Entries

    def __init__(self, own_type: KeyedType) -> None:
        self.type = own_type
        self.items = Entries()

    def in_order(self) -> list[object]:
        if "unordered" in self.type.name and len(self.items) > 1:
            raise undefined_result(f"{self.type}::begin()")
        return self.items

    def copy(self, run: Machine) -> Self:
        duplicate = type(self)(self.type)
        run.spend(len(self.items))
        duplicate.items += [take(run, self.type.entry, entry) for entry in self.items]
        return duplicate

    def _key(self, entry: object) -> tuple[object, ...]:
        if self.type.mapped and isinstance(entry, Tuple):
            return key_of(entry.items[0].value)
        return key_of(entry)

    def _search(self, key: tuple[object, ...]) -> tuple[int, bool]:
        index = bisect_left(self.items, key, key=self._key)
        return index, index < len(self.items) and self._key(self.items[index]) == key

    def _splice(self, run: Machine, start: int, stop: int, *entries: object) -> None:
        run.allocate(1 + len(self.items) // _ENTRIES_PER_ELEMENT)
        self.items.is_outdated = True
        self.items = Entries([*self.items[:start], *entries, *self.items[stop:]])

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator != "[]" or not self.type.mapped:
            run.spend(len(self.items))
            return compare_keys(operator, operands)
        key = load(operands[1])
        if not self.contains(run, key):
            self.insert(run, Braces([key, Braces([])]))
        return self.at(run, key)

    @method("find", AUTO)
    def find(self, run: Machine, key: object) -> Position:
        index, found = self._search(key_of(self.type.key.convert(run, key)))
        return Position(self.items, index if found else len(self.items))

    @method("contains", AUTO)
    def contains(self, run: Machine, key: object) -> bool:
        return self.find(run, key).index < len(self.items)

    @method("count", AUTO)
    def count(self, run: Machine, key: object) -> int:
        return UINT64.cast(self.contains(run, key))

    @method("at", AUTO)
    def at(self, run: Machine, key: object) -> Slot:
        index = self.find(run, key).index
        entry = self.items[index] if index < len(self.items) else None
        if not isinstance(entry, Tuple):
            raise CppError(say("the map has no such key"))
        return entry.items[1]

    @method("insert", PLACE)
    def insert(self, run: Machine, given: object) -> object:
        value = load(given)
        if isinstance(value, Braces) and self.type.entry.fit(run, value) is Fit.NONE:
            self._insert_all(run, value.items)
            return None
        run.spend(4)
        entry = take(run, self.type.entry, given)
        index, found = self._search(self._key(entry))
        if not found:
            self._splice(run, index, index, entry)
        result = TupleType([POSITION, BOOL])
        return Tuple(result, [Slot(Position(self.items, index)), Slot(not found)])

    @method("insert", POSITION, POSITION)
    def insert_range(self, run: Machine, start: Position, end: Position) -> None:
        self._insert_all(run, start.values_up_to(run, end))

    def _insert_all(self, run: Machine, entries: Sequence[object]) -> None:
        for entry in entries:
            self.insert(run, take(run, self.type.entry, entry))

    @method("emplace try_emplace", rest=PLACE)
    def emplace(self, run: Machine, *arguments: object) -> object:
        return self.insert(run, self.type.entry.construct(run, arguments))

    @method("erase", AUTO)
    def erase(self, run: Machine, key: object) -> int:
        index = self.find(run, key).index
        found = index < len(self.items)
        self._splice(run, index, index + 1)
        return UINT64.cast(found)

    @method("clear")
    def clear(self, run: Machine) -> None:
        self._splice(run, 0, len(self.items))
