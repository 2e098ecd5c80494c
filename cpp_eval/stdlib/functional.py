"""`std::function` and pointers to functions, which convert arguments and result."""

from collections.abc import Callable, Sequence
from typing import Self

from cpp_eval.machine import Machine
from cpp_eval.values import (
    Braces,
    Fit,
    Object,
    Type,
    Unset,
    as_object,
    bind,
    inapplicable,
    returned,
)


class FunctionType(Type):
    name = template = "std::function"

    def __init__(self, result: Type, parameters: Callable[[], Sequence[Type]]) -> None:
        """The parameters are asked for at a call: a callback's are often of unknown types."""
        self.result, self.parameters = result, parameters
        self.arguments = (result,)

    def holds(self, value: object) -> bool:
        return isinstance(value, Wrapper | Unset) and value.type == self

    def fit(self, run: Machine, value: object) -> Fit:
        if self.holds(value):
            return Fit.EXACT
        is_callable = isinstance(value, Object) and type(value).call is not Object.call
        return Fit.CONSTRUCTED if is_callable else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        if isinstance(value, Braces | Unset) or self.fit(run, value) is Fit.NONE:
            return super().convert(run, value)
        return Wrapper(self, as_object(value).copy(run))

    def default(self, run: Machine) -> Unset:
        return Unset(self)


class Wrapper(Object):
    type: FunctionType

    def __init__(self, own_type: FunctionType, target: Object) -> None:
        self.type, self.target = own_type, target

    def copy(self, run: Machine) -> Self:
        return type(self)(self.type, self.target.copy(run))

    def truth(self) -> bool:
        return True

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        parameters = self.type.parameters()
        if len(parameters) != len(arguments):
            raise inapplicable(self.type, *arguments)
        given = [bind(run, *each) for each in zip(parameters, arguments, strict=True)]
        with run.nested():
            return returned(run, self.type.result, self.target.call(run, given))
