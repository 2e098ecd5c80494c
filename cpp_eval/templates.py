"""What takes arguments in angle brackets, and how such arguments are deduced."""

from collections.abc import Callable, Sequence

from cpp_eval.errors import unknown_type, wrong_template_arguments
from cpp_eval.machine import Machine
from cpp_eval.scope import load
from cpp_eval.values import AnyType, Braces, Reference, Type


class Parametrised:
    def instantiate(self, run: Machine, arguments: Sequence[object]) -> object:
        raise NotImplementedError


class Template(Type, Parametrised):
    """A template of types or values. With `deduce`, its name alone can declare a variable."""

    def __init__(
        self,
        name: str,
        build: Callable[[Machine, Sequence[object]], object],
        deduce: Callable[[Sequence[object]], Type] | None = None,
    ) -> None:
        self.name, self.build, self.deduce = name, build, deduce

    def instantiate(self, run: Machine, arguments: Sequence[object]) -> object:
        return self.build(run, arguments)

    def _deduced(self, values: Sequence[object]) -> Type:
        if not (self.deduce and values):
            raise unknown_type(self)
        return self.deduce([load(value) for value in values])

    def convert(self, run: Machine, value: object) -> object:
        return self._deduced(value.items if isinstance(value, Braces) else [value]).convert(
            run, value
        )

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        return self._deduced(arguments).construct(run, arguments)


class Pack:
    """The arguments behind a `...` parameter."""

    def __init__(self, items: Sequence[object]) -> None:
        self.items = items


def only_types(name: str, arguments: Sequence[object], count: int | None = None) -> list[Type]:
    types = [argument for argument in arguments if isinstance(argument, Type)]
    if len(types) != len(arguments) or count not in (None, len(types)):
        raise wrong_template_arguments(name)
    return types


def unify(pattern: object, actual: object, found: dict[str, object]) -> None:
    """Notes in `found` what each undeduced parameter in `pattern` is in `actual`."""
    if isinstance(pattern, Reference):
        unify(pattern.target, actual, found)
    elif isinstance(pattern, AnyType):
        found.setdefault(pattern.name, actual)
    elif isinstance(pattern, Type) and isinstance(actual, Type):
        pairs = zip(pattern.arguments, actual.arguments, strict=False)
        for inner, inner_actual in pairs if pattern.template == actual.template else ():
            unify(inner, inner_actual, found)
