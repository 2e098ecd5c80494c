"""Pointers, smart or not, and iterators. No address is ever a number."""

from collections.abc import Sequence

from cpp_eval.errors import CppError, container_changed, undefined_result
from cpp_eval.host import HostObject, method
from cpp_eval.machine import Machine
from cpp_eval.operator_tables import COMPARISONS
from cpp_eval.scalars import CHAR, INT64, as_integer
from cpp_eval.scope import Element, Entries, Slot, load
from cpp_eval.values import (
    AUTO,
    AnyType,
    Fit,
    Object,
    Type,
    Unset,
    decayed,
    inapplicable,
    mismatch,
)
from dashboard.phrases import say


class PointerType(Type):
    template = "*"

    def __init__(self, target: Type, is_smart: bool = False) -> None:
        self.target = target
        self.is_smart = is_smart
        self.name = f"{str(target)[:200]}*"
        self.arguments = (target,)

    def holds(self, value: object) -> bool:
        if type(value) is str:
            return self.target is CHAR or isinstance(self.target, AnyType)
        return isinstance(value, Pointer | Position) or (
            isinstance(value, Unset) and isinstance(value.type, PointerType)
        )

    def fit(self, run: Machine, value: object) -> Fit:
        value = decayed(value)
        if not self.holds(value):
            return Fit.NONE
        if isinstance(value, str | Unset) or value is NULL:
            return Fit.EXACT
        return Fit.EXACT if self.target.holds(load(pointee(value))) else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        return super().convert(run, decayed(value))

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        return super().construct(run, arguments) if arguments else NULL

    def default(self, run: Machine) -> object:
        return NULL if self.is_smart else Unset(self)


Type.NATIVE[str] = PointerType(CHAR)


class Pointer(HostObject):
    type = PointerType(AUTO)

    def __init__(self, target: Slot | None) -> None:
        self.target = target

    def truth(self) -> bool:
        return self.target is not None

    def referent(self) -> Slot:
        if self.target is None:
            raise undefined_result("*nullptr")
        return self.target

    @method("get")
    def get(self, run: Machine) -> "Pointer":
        return self

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator not in ("==", "!="):
            return NotImplemented
        left, right = map(load, operands)
        if isinstance(left, Pointer) and isinstance(right, Pointer):
            return left.is_same(right) == (operator == "==")
        if self.target is None and (isinstance(left, str) or isinstance(right, str)):
            return operator == "!="
        return NotImplemented

    def is_same(self, other: "Pointer") -> bool:
        mine, theirs = self.target, other.target
        if isinstance(mine, Element) and isinstance(theirs, Element):
            return mine.items is theirs.items and mine.index == theirs.index
        return mine is theirs or (isinstance(load(mine), Object) and load(mine) is load(theirs))


NULL = Pointer(None)


class Position(Object):
    """An iterator, or a pointer into an array. A reverse iterator has a `step` of -1."""

    type = PointerType(AUTO)

    def __init__(self, items: list[object], index: int, step: int = 1) -> None:
        self.items, self.index, self.step = items, index, step

    def referent(self) -> Slot:
        return Element(self.items, self.index)

    def moved(self, distance: int) -> "Position":
        if isinstance(self.items, Entries) and self.items.is_outdated:
            raise container_changed()
        return Position(self.items, self.index + distance * self.step, self.step)

    def distance_to(self, other: "Position") -> int:
        if self.items is not other.items:
            raise CppError(say("these iterators belong to different containers"))
        return (other.index - self.index) * self.step

    def span(self, run: Machine, count: int) -> list[Slot]:
        if count < 0:
            raise CppError(say("this range ends before it starts"))
        run.spend(count)
        return [Element(self.items, self.index + offset * self.step) for offset in range(count)]

    def values_up_to(self, run: Machine, end: "Position") -> list[object]:
        return [place.value for place in self.span(run, self.distance_to(end))]

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        left, right = (decayed(load(operand)) for operand in (operands[0], operands[-1]))
        if isinstance(left, Position) and isinstance(right, Position) and len(operands) == 2:
            return left.compared(operator, right)
        if operator == "[]":
            return pointee(self.moved(as_integer(right)))
        if operator in ("+", "-") and isinstance(right, int):
            return self.moved(right if operator == "+" else -right)
        return NotImplemented

    def compared(self, operator: str, other: "Position") -> object:
        if operator in COMPARISONS:
            return COMPARISONS[operator](0, self.distance_to(other))
        return INT64.cast(other.distance_to(self)) if operator == "-" else NotImplemented


class PositionType(PointerType):
    """The parameter type for an iterator or array pointer. It rejects other pointers."""

    def for_host(self, run: Machine, argument: object) -> Position:
        position = decayed(load(argument))
        if not isinstance(position, Position):
            raise mismatch(say("an iterator"), position)
        return position


POSITION = PositionType(AUTO)


def pointee(pointer: object) -> Slot:
    pointer = decayed(pointer)
    if not isinstance(pointer, Object):
        raise inapplicable("*", pointer)
    return pointer.referent()
