"""Numbers and enumerations, as on a 64-bit Linux host.

Python's `bool`, `int` and `float` are C++'s `bool`, `int` and `double`. Each other type has a
subclass of its own, so that arithmetic can wrap and round as that type does.
"""

import ctypes
import math
from collections.abc import Sequence
from typing import ClassVar

from dashboard.cpp.limits import CppError
from dashboard.cpp.machine import Machine
from dashboard.cpp.scope import Scope, load
from dashboard.cpp.values import Braces, Fit, Type, Unset, describe, type_of


class ScalarType(Type):
    representation: type
    bits: int

    def cast(self, number: float) -> float:
        raise NotImplementedError

    def fit(self, run: Machine, value: object) -> Fit:
        if isinstance(value, Braces) and len(value.items) <= 1:
            return self.fit(run, load(value.items[0])) if value.items else Fit.EXACT
        if self.holds(value):
            return Fit.EXACT
        if not self.accepts(value):
            return Fit.NONE
        is_promotion = self is (DOUBLE if isinstance(value, float) else promoted(value))
        return Fit.PROMOTED if is_promotion else Fit.CONVERTED

    def accepts(self, value: object) -> bool:
        """Whether it converts to this type with no cast."""
        if isinstance(value, Enumerator):
            return not value.type.is_scoped
        return isinstance(value, int | float)

    def convert(self, run: Machine, value: object) -> object:
        if type(value) is self.representation:
            return value
        if isinstance(value, int | float) and self.accepts(value):
            return self.cast(value)
        if isinstance(value, Braces):
            return self.construct(run, value.items)
        if isinstance(value, Unset) and isinstance(value.type, ScalarType):
            return Unset(self)
        raise self.mismatch(value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        value = load(arguments[0]) if arguments else 0
        if len(arguments) <= 1 and isinstance(value, int | float):
            return self.cast(value)
        return super().construct(run, arguments)

    def default(self, run: Machine) -> object:
        return Unset(self)

    def size(self) -> int:
        return self.bits // 8


class IntegerType(ScalarType):
    def __init__(self, name: str, bits: int, signed: bool, native: type | None = None) -> None:
        self.name, self.bits, self.signed = name, bits, signed
        self.lowest = -(1 << (bits - 1)) if signed else 0
        self.highest = self.lowest + (1 << bits) - 1
        self.representation = native or type(name, (int,), {"type": self, "__slots__": ()})

    def cast(self, number: float) -> int:
        if isinstance(number, float) and not self.lowest - 1 < number < self.highest + 1:
            raise CppError(f"{number} does not fit in {self}")
        wrapped: int = self.representation(
            (int(number) - self.lowest) % (1 << self.bits) + self.lowest
        )
        return wrapped


class BoolType(IntegerType):
    def cast(self, number: float) -> bool:
        return bool(number)


class FloatType(ScalarType):
    def __init__(self, name: str, bits: int, native: type | None = None) -> None:
        self.name, self.bits = name, bits
        self.representation = native or type(name, (float,), {"type": self, "__slots__": ()})

    def cast(self, number: float) -> float:
        rounded: float = self.representation(
            ctypes.c_float(number).value if self.bits == 32 else number
        )
        return rounded


BOOL = BoolType("bool", 8, False, bool)
CHAR = IntegerType("char", 8, True)
INT8, UINT8 = IntegerType("int8_t", 8, True), IntegerType("uint8_t", 8, False)
INT16, UINT16 = IntegerType("int16_t", 16, True), IntegerType("uint16_t", 16, False)
INT, UINT = IntegerType("int", 32, True, int), IntegerType("uint32_t", 32, False)
INT64, UINT64 = IntegerType("int64_t", 64, True), IntegerType("uint64_t", 64, False)
FLOAT, DOUBLE = FloatType("float", 32), FloatType("double", 64, float)
Type.NATIVE.update({bool: BOOL, int: INT, float: DOUBLE})

SCALAR_TYPES: dict[str, ScalarType] = {
    **{each.name: each for each in (BOOL, CHAR, INT8, UINT8, INT16, UINT16, INT, UINT)},
    **{each.name: each for each in (INT64, UINT64, FLOAT, DOUBLE)},
    "int32_t": INT,
    "size_t": UINT64,
    "ssize_t": INT64,
    "ptrdiff_t": INT64,
}


def sized_type(words: Sequence[str]) -> ScalarType:
    """The type that words such as `unsigned long long` spell."""
    if "double" in words:
        raise CppError("long double is not supported")
    sizes = {"char": (INT8, UINT8), "short": (INT16, UINT16), "long": (INT64, UINT64)}
    signed, unsigned = next((sizes[word] for word in words if word in sizes), (INT, UINT))
    return unsigned if "unsigned" in words else signed


class Enumerator(int):
    type: ClassVar["EnumType"]

    @property
    def name(self) -> str:
        """Empty for a number that the enumeration does not name."""
        return self.type.names.get(self, "")


class EnumType(ScalarType):
    members: Scope

    def __init__(self, name: str, is_scoped: bool, base: IntegerType = INT) -> None:
        self.name, self.is_scoped, self.base, self.bits = name, is_scoped, base, base.bits
        self.representation = type("Enumerator", (Enumerator,), {"type": self})
        self.members = Scope(is_local=False)
        self.names: dict[int, str] = {}

    def add(self, name: str, number: int, enclosing: Scope) -> None:
        self.names.setdefault(number, name)
        self.members.names[name] = self.representation(number)
        if not self.is_scoped:
            enclosing.names[name] = self.members.names[name]

    def accepts(self, value: object) -> bool:
        return False

    def cast(self, number: float) -> int:
        enumerator: int = self.representation(self.base.cast(number))
        return enumerator


def promoted(value: object) -> IntegerType | FloatType:
    """The type in which a number takes part in arithmetic."""
    own = type_of(value)
    if isinstance(own, EnumType):
        own = own.base
    if not isinstance(value, int | float) or not isinstance(own, IntegerType | FloatType):
        raise CppError(f"expected a number, not {describe(value)}")
    return INT if own.bits < INT.bits else own


def common_type(left: object, right: object) -> IntegerType | FloatType:
    return max(
        promoted(left),
        promoted(right),
        key=lambda each: (isinstance(each, FloatType), each.bits, each in (UINT, UINT64)),
    )


def as_integer(value: object) -> int:
    if not isinstance(value, int):
        raise CppError(f"expected a whole number, not {describe(value)}")
    return int(value)


def shortest_float32(number: float) -> float:
    """The shortest decimal that is the same float32: 1e-05, not 9.99999974738e-06."""
    if not math.isfinite(number):
        return float(number)
    decimals = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(each for each in decimals if FLOAT.cast(each) == FLOAT.cast(number))
