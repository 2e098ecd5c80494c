"""What all types and values have in common.

A number is a Python number (see `scalars`), and text is a `str` (see `stdlib.strings`).
All else is an `Object`.
A value knows its type, so a variable does not have to.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import ClassVar, Self

from cpp_eval.errors import CppError, addresses_compared, unknown_type
from cpp_eval.machine import Machine
from cpp_eval.operator_tables import COMPARISONS
from cpp_eval.scope import Bits, Element, Scope, Slot, load
from dashboard.phrases import Message, join, say


class Fit(IntEnum):
    """How well an argument suits a parameter. Overloads are chosen by it."""

    EXACT = 0
    PROMOTED = 1
    CONVERTED = 2
    CONSTRUCTED = 3
    NONE = 4


class Type:
    NATIVE: ClassVar[dict[type, "Type"]] = {}  # the types of Python's own int, str and the like

    name = "auto"
    members: Scope | None = None  # what `Type::name` finds
    representation: type | None = None  # the class of its values, if they need no copying
    template: object = None  # with `arguments`, what it is an instance of
    arguments: tuple[object, ...] = ()
    can_be_cleared = False  # its `clear()` gives what its default constructor does

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        if self.template is None or not isinstance(other, Type):
            return self is other
        return (self.template, self.arguments) == (other.template, other.arguments)

    def __hash__(self) -> int:
        return id(self) if self.template is None else hash((self.template, self.arguments))

    @cached_property
    def part_count(self) -> int:
        return 1 + sum(each.part_count for each in self.arguments if isinstance(each, Type))

    def holds(self, value: object) -> bool:
        """Whether a reference of this type can refer to the value as it is."""
        return type_of(value) == self

    def fit(self, run: Machine, value: object) -> Fit:
        return Fit.EXACT if self.holds(value) else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        """`T x = value;` The result shares nothing that can change with `value`."""
        if isinstance(value, Braces):
            return self.construct(run, value.items)
        if self.holds(value):
            return copy(run, value)
        raise self.mismatch(value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        """`T(arguments)`"""
        if len(arguments) != 1:
            raise inapplicable(self, *arguments)
        return take(run, self, arguments[0])

    def default(self, run: Machine) -> object:
        """`T x;`"""
        return self.construct(run, ())

    def for_host(self, run: Machine, argument: object) -> object:
        """The argument as a library function gets it."""
        value = take(run, self, argument)
        if isinstance(value, Unset):
            raise self.mismatch(value)
        return value

    def size(self) -> int | None:
        return None

    def mismatch(self, value: object) -> CppError:
        return mismatch(self, value)


class Object:
    """A value with parts or behaviour. What it does not override, it does not support."""

    type: Type

    @property
    def is_derived(self) -> bool:
        """Whether it derives from a class in the source, which may be its static type."""
        return False

    def copy(self, run: Machine) -> Self:
        return self

    def assigned(self, run: Machine, new: Self) -> Self:
        """The variable's value after `new` is assigned to it."""
        return new

    def start(self) -> "Object | None":
        """For an array, the pointer that it stands for wherever one is wanted."""
        return None

    def truth(self) -> bool:
        raise mismatch("bool", self)

    def referent(self) -> Slot:
        """What `*` and `->` reach."""
        raise inapplicable("*", self)

    def member(self, run: Machine, name: str) -> object:
        raise CppError(
            say("{type} has no member {name} that can be evaluated", type=describe(self), name=name)
        )

    def call_method(self, run: Machine, name: str, arguments: Sequence[object]) -> object:
        return call(run, self.member(run, name), arguments)

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        raise inapplicable("()", self)

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        """`operator` on operands of which this is one; NotImplemented leaves it to the others."""
        return NotImplemented

    def elements(self) -> Iterable[object]:
        """What a range loop or a structured binding goes through."""
        raise inapplicable("for", self)

    def key(self) -> tuple[object, ...]:
        """Plain values that order and compare as this does."""
        raise inapplicable("<", self)


class Braces:
    """A braced list that has not yet been converted to a type."""

    __slots__ = ("items", "names")

    def __init__(self, items: list[object], names: Sequence[str] = ()) -> None:
        self.items = items
        self.names = names  # those of `{.a = 1, .b = 2}`


class Unset(Object):
    """The value of a variable that was given none. It can be passed on, but not used."""

    def __init__(self, declared: Type) -> None:
        self.type = declared


class MovedFrom(Object):
    """What `std::move` leaves in `place`. It can only be assigned to, or cleared."""

    def __init__(self, place: Slot) -> None:
        self.place, self.type = place, type_of(place.value)

    def copy(self, run: Machine) -> Self:
        raise self.type.mismatch(self)

    def call_method(self, run: Machine, name: str, arguments: Sequence[object]) -> object:
        if name != "clear" or not self.type.can_be_cleared:
            raise inapplicable(name, self)
        self.place.value = self.type.construct(run, ())
        return None


class AnyType(Type):
    """`auto`, or a template's parameter that is yet to be deduced."""

    def __init__(self, name: str) -> None:
        self.name = name

    def holds(self, value: object) -> bool:
        return not isinstance(value, Braces)

    def fit(self, run: Machine, value: object) -> Fit:
        return Fit.EXACT

    def convert(self, run: Machine, value: object) -> object:
        return copy(run, decayed(value))

    def for_host(self, run: Machine, argument: object) -> object:
        return load(argument)


class Reference(Type):
    template = "&"

    def __init__(self, target: Type) -> None:
        self.target: Type = target.target if isinstance(target, Reference) else target
        self.name = f"{self.target}&"
        self.arguments = (self.target,)

    def fit(self, run: Machine, value: object) -> Fit:
        return self.target.fit(run, value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> Slot:
        if len(arguments) != 1:
            raise inapplicable(self, *arguments)
        return bind(run, self, arguments[0])

    def for_host(self, run: Machine, argument: object) -> object:
        return argument


class VoidType(Type):
    name = "void"

    def convert(self, run: Machine, value: object) -> None:
        return None


AUTO = AnyType("auto")
VOID = VoidType()
BRACES = Type()
BRACES.name = "{…}"
Type.NATIVE.update({type(None): VOID, Braces: BRACES})


def type_of(value: object) -> Type:
    found = Type.NATIVE.get(type(value)) or getattr(value, "type", None)
    if not isinstance(found, Type):
        raise CppError(say("a type or a namespace stands where a value is needed"))
    return found


def describe(value: object) -> Message:
    if isinstance(value, Unset):
        return say("a variable that was never set")
    if isinstance(value, MovedFrom):
        return say("a variable that was given to std::move")
    return str(type_of(value))


def describe_all(arguments: Iterable[object]) -> Message:
    return join(", ", (describe(load(each)) for each in arguments))


def mismatch(expected: object, value: object) -> CppError:
    return CppError(
        say("expected {expected}, not {found}", expected=expected, found=describe(value))
    )


def inapplicable(operation: object, *operands: object) -> CppError:
    return CppError(
        say(
            "{operation} cannot be applied to ({types})",
            operation=operation,
            types=describe_all(operands),
        )
    )


def copy(run: Machine, value: object) -> object:
    return value.copy(run) if isinstance(value, Object) else value


def decayed(value: object) -> object:
    return (value.start() or value) if isinstance(value, Object) else value


def take(run: Machine, target: Type, argument: object) -> object:
    """A value of the type, from what an expression gave."""
    return target.convert(run, load(argument))


def _is_bit(argument: object) -> bool:
    return isinstance(argument, Element) and isinstance(argument.items, Bits)


def deduced_type(argument: object) -> Type:
    """The type that `auto` or `T` deduces. Refused where the value does not show it."""
    value = load(argument)
    if _is_bit(argument) or (isinstance(value, Object) and value.is_derived):
        raise unknown_type(describe(value))
    return type_of(value)


def bind(run: Machine, declared: Type, argument: object) -> Slot:
    """A new variable or parameter."""
    if declared is AUTO and isinstance(argument, Slot):
        deduced_type(argument)
    if not isinstance(declared, Reference):
        return Slot(take(run, declared, argument))
    if not declared.target.holds(load(argument)) or (
        _is_bit(argument) and declared.target is not AUTO
    ):
        return Slot(take(run, declared.target, argument))
    return argument if isinstance(argument, Slot) else Slot(argument)


def returned(run: Machine, declared: Type, result: object) -> object:
    """What the call of a function gives."""
    place = bind(run, declared, result)
    return place if isinstance(declared, Reference) else place.value


def assign(run: Machine, place: object, argument: object) -> object:
    run.actions += 1
    old = load(place)
    new = take(run, type_of(old), argument)
    if isinstance(old, Object) and isinstance(new, type(old)):
        new = old.assigned(run, new)
    if isinstance(place, Slot):
        place.value = new
    elif new is not old:
        raise inapplicable("=", place)
    return place


def call(run: Machine, callee: object, arguments: Sequence[object]) -> object:
    callee = load(callee)
    if isinstance(callee, Type):
        return callee.construct(run, arguments)
    return as_object(callee).call(run, arguments)


def as_object(value: object) -> Object:
    if not isinstance(value, Object):
        raise mismatch(say("an object"), value)
    return value


def key_of(value: object) -> tuple[object, ...]:
    if type(value) is str:
        raise addresses_compared()
    return (value,) if isinstance(value, int | float | str) else as_object(value).key()


def compare_keys(operator: str, operands: Sequence[object]) -> object:
    """The comparisons of containers and pairs, for `Object.operate`."""
    values = [load(operand) for operand in operands]
    if operator not in COMPARISONS or type_of(values[0]) != type_of(values[1]):
        return NotImplemented
    return COMPARISONS[operator](*map(key_of, values))
