"""How Python code offers functions and classes to the source.

A host function takes the `Machine`, then its arguments, converted to the types that it declares.
A list comes as a tuple. `AUTO` passes any value as it is, and `PLACE` passes the variable.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from cpp_eval.machine import Machine
from cpp_eval.overloading import best_overload
from cpp_eval.preprocessing.sources import source_of
from cpp_eval.scalars import EnumType
from cpp_eval.scope import Scope, load
from cpp_eval.values import AUTO, Braces, Fit, Object, Reference, Type, copy

PLACE = Reference(AUTO)
# Common calls that change nothing, so that their order among operands cannot matter.
_OBSERVERS = frozenset(
    {"size", "empty", "count", "c_str", "get", "begin", "end", "cbegin", "cend", "min", "max"}
)
Implementation = TypeVar("Implementation", bound=Callable[..., object])


CALLABLE = Type()  # of functions and lambdas
CALLABLE.name = "std::function"


class Signature(NamedTuple):
    implementation: Callable[..., object]
    parameters: tuple[Type, ...]
    rest: Type | None = None  # the type of any number of further arguments

    def types(self, count: int) -> tuple[Type, ...] | None:
        extra = count - len(self.parameters)
        if extra > 0 and self.rest:
            return self.parameters + (self.rest,) * extra
        return None if extra else self.parameters


class HostFunction(Object):
    type = CALLABLE

    def __init__(self, name: str) -> None:
        self.name = name
        self.signatures: list[Signature] = []
        self._by_count: dict[int, list[tuple[Signature, tuple[Type, ...]]]] = {}

    def call(self, run: Machine, arguments: Sequence[object], *receiver: object) -> object:
        run.actions += self.name not in _OBSERVERS
        count = len(arguments)
        if count not in self._by_count:
            forms = ((each, each.types(count)) for each in self.signatures)
            self._by_count[count] = [(each, types) for each, types in forms if types is not None]
        signature, types = best_overload(run, self.name, self._by_count[count], arguments)
        converted = [
            given if type(given) is each.representation else each.for_host(run, given)
            for each, given in zip(types, arguments, strict=True)
        ]
        return signature.implementation(*receiver, run, *converted)


def method(
    names: str, *parameters: Type, rest: Type | None = None
) -> Callable[[Implementation], Implementation]:
    """Offers a method under each of the space-separated names. Stack it for overloads."""

    def mark(implementation: Implementation) -> Implementation:
        offers = vars(implementation).setdefault("offers", [])
        offers += [(name, Signature(implementation, parameters, rest)) for name in names.split()]
        return implementation

    return mark


class HostObject(Object):
    """An object whose `@method`s the source can call."""

    methods: ClassVar[dict[str, HostFunction]] = {}

    def __init_subclass__(cls) -> None:
        cls.methods = {}
        for attribute in dir(cls):
            for name, signature in getattr(getattr(cls, attribute), "offers", ()):
                cls.methods.setdefault(name, HostFunction(name)).signatures.append(signature)

    def call_method(self, run: Machine, name: str, arguments: Sequence[object]) -> object:
        if name in self.methods:
            return self.methods[name].call(run, arguments, self)
        return super().call_method(run, name, arguments)


class Extension(Object):
    """An object of the source's own class, which may derive from a host class."""

    host: HostObject | None = None


class Inherited(NamedTuple):
    """A host class's method, as a derived class sees it."""

    name: str


class HostClass(Type):
    def __init__(self, name: str, implementation: type[HostObject]) -> None:
        self.name = name
        self.implementation = implementation
        self.constructors = HostFunction(name)
        self.members = Scope(is_local=False)
        self.members.names.update({each: Inherited(each) for each in implementation.methods})
        implementation.type = self

    def constructor(self, implementation: Callable[..., object], *parameters: Type) -> None:
        self.constructors.signatures.append(Signature(implementation, parameters))

    def holds(self, value: object) -> bool:
        return isinstance(_host_part(value), self.implementation)

    def fit(self, run: Machine, value: object) -> Fit:
        if self.holds(value):
            return Fit.EXACT
        takes_it = isinstance(value, Braces) or any(
            len(types) == 1 and types[0].fit(run, value) < Fit.CONSTRUCTED
            for _, types, _ in self.constructors.signatures
        )
        return Fit.CONSTRUCTED if takes_it else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        if self.fit(run, value) is Fit.NONE:
            raise self.mismatch(value)
        return self.construct(run, value.items if isinstance(value, Braces) else [value])

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        if len(arguments) == 1 and self.holds(load(arguments[0])):
            return copy(run, _host_part(load(arguments[0])))
        return self.constructors.call(run, arguments)

    def for_host(self, run: Machine, argument: object) -> object:
        value = load(argument)
        return _host_part(value) if self.holds(value) else self.convert(run, value)


def _host_part(value: object) -> object:
    return value.host if isinstance(value, Extension) else value


class Ignored(Object):
    """Takes any call and any `<<`, and does nothing: a stream, or a registry of no interest."""

    type = Type()
    type.name = "…"

    def member(self, run: Machine, name: str) -> object:
        return self

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        return self

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        return self if operator == "<<" and load(operands[0]) is self else NotImplemented


IGNORED = Ignored()


class Library:
    """The names that a source file can use without declaring them."""

    def __init__(self, headers: Sequence[str] = (), prelude: str = "") -> None:
        """It stands in for headers whose names start with one of `headers`.

        `prelude` is C++ that is read before each file, for macros and plain structs.
        """
        self.headers = tuple(headers)
        self.prelude = source_of(prelude.encode(), "<built-in>")
        self.scope = Scope(is_local=False)

    def _home(self, qualified_name: str) -> tuple[Scope, str]:
        *namespaces, name = qualified_name.split("::")
        scope = self.scope
        for namespace in namespaces:
            scope = scope.namespace(namespace)
        return scope, name

    def add(self, names: str, entity: object) -> None:
        """`names` are qualified, and separated by spaces."""
        for qualified_name in names.split():
            scope, name = self._home(qualified_name)
            scope.names[name] = entity

    def enum(self, name: str, numbers: Mapping[str, int], is_scoped: bool = True) -> EnumType:
        enum = EnumType(name, is_scoped)
        for enumerator, number in numbers.items():
            enum.add(enumerator, number, self._home(name)[0])
        self.add(name, enum)
        return enum

    def host_class(self, name: str, implementation: type[HostObject]) -> HostClass:
        host_class = HostClass(name, implementation)
        self.add(name, host_class)
        return host_class

    def function(
        self, names: str, *parameters: Type, rest: Type | None = None
    ) -> Callable[[Implementation], Implementation]:
        def register(implementation: Implementation) -> Implementation:
            for qualified_name in names.split():
                scope, name = self._home(qualified_name)
                function = scope.names.get(name)
                if not isinstance(function, HostFunction):
                    function = scope.names[name] = HostFunction(qualified_name)
                function.signatures.append(Signature(implementation, parameters, rest))
            return implementation

        return register
