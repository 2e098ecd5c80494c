"""`std::pair` and `std::tuple`."""

from collections.abc import Sequence
from typing import Self

from cpp_eval.errors import BudgetError
from cpp_eval.limits import MAX_TYPE_PARTS
from cpp_eval.machine import Machine
from cpp_eval.scope import Slot, load
from cpp_eval.values import (
    Braces,
    Fit,
    Object,
    Type,
    assign,
    bind,
    compare_keys,
    deduced_type,
    key_of,
)
from dashboard.phrases import say


class TupleType(Type):
    """A pair is a tuple of two."""

    template = "std::tuple"

    def __init__(self, parts: Sequence[Type]) -> None:
        self.arguments = self.parts = tuple(parts)
        self.name = "std::pair" if len(parts) == 2 else "std::tuple"
        if self.part_count > MAX_TYPE_PARTS:
            raise BudgetError(say("a type has more than {limit:,} parts", limit=MAX_TYPE_PARTS))

    @classmethod
    def of(cls, values: Sequence[object]) -> Self:
        return cls([deduced_type(value) for value in values])

    def fit(self, run: Machine, value: object) -> Fit:
        if self.holds(value):
            return Fit.EXACT
        if not isinstance(value, Braces | Tuple) or len(value.items) not in (0, len(self.parts)):
            return Fit.NONE
        fits = [
            part.fit(run, load(item)) for part, item in zip(self.parts, value.items, strict=False)
        ]
        return Fit.NONE if Fit.NONE in fits else Fit.CONSTRUCTED

    def convert(self, run: Machine, value: object) -> "Tuple":
        if not isinstance(value, Braces | Tuple) or len(value.items) not in (0, len(self.parts)):
            raise self.mismatch(value)
        run.spend(len(self.parts))
        items = value.items or [Braces([])] * len(self.parts)
        return Tuple(self, [bind(run, *each) for each in zip(self.parts, items, strict=True)])

    def construct(self, run: Machine, arguments: Sequence[object]) -> "Tuple":
        is_copy = len(arguments) == 1 and isinstance(load(arguments[0]), Tuple | Braces)
        return self.convert(run, load(arguments[0]) if is_copy else Braces(list(arguments)))


class Tuple(Object):
    type: TupleType

    def __init__(self, own_type: TupleType, items: list[Slot]) -> None:
        self.type, self.items = own_type, items

    def copy(self, run: Machine) -> Self:
        return type(self)(self.type, self.type.convert(run, self).items)

    def assigned(self, run: Machine, new: Self) -> Self:
        for place, item in zip(self.items, new.items, strict=True):
            assign(run, place, item)
        return self

    def member(self, run: Machine, name: str) -> object:
        if len(self.items) == 2 and name in ("first", "second"):
            return self.items[name == "second"]
        return super().member(run, name)

    def elements(self) -> list[Slot]:
        return self.items

    def key(self) -> tuple[object, ...]:
        return tuple(key_of(item.value) for item in self.items)

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        return compare_keys(operator, operands)
