"""`std::optional`."""

from collections.abc import Sequence
from typing import Self

from cpp_eval.errors import undefined_result
from cpp_eval.host import HostObject, method
from cpp_eval.machine import Machine
from cpp_eval.operators import apply, is_true
from cpp_eval.scope import Slot, load
from cpp_eval.values import AUTO, VOID, Braces, Fit, Type, assign, bind


class OptionalType(Type):
    template = "std::optional"

    def __init__(self, content: Type) -> None:
        self.content, self.arguments = content, (content,)
        self.name = f"std::optional<{str(content)[:200]}>"

    def fit(self, run: Machine, value: object) -> Fit:
        if self.holds(value):
            return Fit.EXACT
        return (
            Fit.CONSTRUCTED
            if _is_nothing(value)
            else max(self.content.fit(run, value), Fit.CONSTRUCTED)
        )

    def convert(self, run: Machine, value: object) -> "Optional":
        if isinstance(value, Braces) and len(value.items) == 1:
            value = value.items[0]
        if _is_nothing(value):
            return Optional(self, None)
        if isinstance(value, Optional):
            return Optional(self, value.place and bind(run, self.content, value.place))
        return Optional(self, bind(run, self.content, value))

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        return super().construct(run, arguments or [NULLOPT])


def _is_nothing(value: object) -> bool:
    return value is NULLOPT or (isinstance(value, Braces) and not value.items)


class Optional(HostObject):
    type: OptionalType

    def __init__(self, own_type: OptionalType, place: Slot | None) -> None:
        self.type, self.place = own_type, place

    def copy(self, run: Machine) -> Self:
        return (
            self if self is NULLOPT else type(self)(self.type, self.type.convert(run, self).place)
        )

    def assigned(self, run: Machine, new: Self) -> Self:
        if self.place and new.place:
            assign(run, self.place, new.place)
            return self
        return new

    def truth(self) -> bool:
        return self.place is not None

    def referent(self) -> Slot:
        if self.place is None:
            raise undefined_result("*std::nullopt")
        return self.place

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator not in ("==", "!="):
            return NotImplemented
        left, right = (
            each.place if isinstance(each, Optional) else each for each in map(load, operands)
        )
        is_empty = left is None or right is None
        is_equal = left is right if is_empty else is_true(apply(run, "==", left, right))
        return is_equal == (operator == "==")

    @method("has_value")
    def has_value(self, run: Machine) -> bool:
        return self.truth()

    @method("value")
    def value(self, run: Machine) -> Slot:
        return self.referent()

    @method("value_or", AUTO)
    def value_or(self, run: Machine, other: object) -> object:
        return self.type.content.convert(run, load(self.place or other))

    @method("reset")
    def reset(self, run: Machine) -> None:
        self.place = None


NULLOPT = Optional(OptionalType(VOID), None)
