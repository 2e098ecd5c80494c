"""Numbers and enumerations, as on a 64-bit Linux host.

Python's `bool`, `int` and `float` are C++'s `bool`, `int` and `double`. Each other type has a
subclass of its own, so that arithmetic can wrap and round as that type does.
"""

import ctypes
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import ClassVar

from cpp_eval.errors import not_evaluated, overflow
from cpp_eval.machine import Machine
from cpp_eval.scope import Scope, load
from cpp_eval.values import Braces, Fit, Type, Unset, mismatch, type_of
from dashboard.phrases import say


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
            raise overflow(number, self)
        wrapped: int = self.representation(
            (int(number) - self.lowest) % (1 << self.bits) + self.lowest
        )
        return wrapped


class BoolType(IntegerType):
    def cast(self, number: float) -> bool:
        return bool(number)

    def fit(self, run: Machine, value: object) -> Fit:
        return Fit.CONVERTED if type(value) is str else super().fit(run, value)

    def convert(self, run: Machine, value: object) -> object:
        return type(value) is str or super().convert(run, value)  # even "false" is no null pointer


class FloatType(ScalarType):
    def __init__(self, name: str, bits: int, native: type | None = None) -> None:
        self.name, self.bits = name, bits
        self.representation = native or type(name, (float,), {"type": self, "__slots__": ()})

    def cast(self, number: float) -> float:
        if self.bits == 32:
            number = nearest_float32(float(number), number)
        rounded: float = self.representation(number)
        return rounded


def nearest_float32(double: float, exact: float | Decimal) -> float:
    """Rounds directly to float32. Going through `double` would round twice near a tie."""
    nearest = ctypes.c_float(double).value
    other = 2 * double - nearest
    if math.isfinite(other) and ctypes.c_float(other).value == other and exact != double:
        return (max if exact > double else min)(nearest, other)
    return nearest


BOOL = BoolType("bool", 8, False, bool)
CHAR = IntegerType("char", 8, True)
INT8, UINT8 = IntegerType("int8_t", 8, True), IntegerType("uint8_t", 8, False)
INT16, UINT16 = IntegerType("int16_t", 16, True), IntegerType("uint16_t", 16, False)
INT, UINT = IntegerType("int", 32, True, int), IntegerType("uint32_t", 32, False)
INT64, UINT64 = IntegerType("int64_t", 64, True), IntegerType("uint64_t", 64, False)
LONG_LONG = IntegerType("long long", 64, True)
UNSIGNED_LONG_LONG = IntegerType("unsigned long long", 64, False)
FLOAT, DOUBLE = FloatType("float", 32), FloatType("double", 64, float)
Type.NATIVE.update({bool: BOOL, int: INT, float: DOUBLE})

_BY_RANK = (INT, UINT, INT64, LONG_LONG, UINT64, UNSIGNED_LONG_LONG, FLOAT, DOUBLE)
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
        raise not_evaluated("long double")
    sizes = {"char": (INT8, UINT8), "short": (INT16, UINT16), "long": (INT64, UINT64)}
    signed, unsigned = next((sizes[word] for word in words if word in sizes), (INT, UINT))
    if words.count("long") > 1:
        signed, unsigned = LONG_LONG, UNSIGNED_LONG_LONG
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
        raise mismatch(say("a number"), value)
    return INT if own.bits < INT.bits else own


def common_type(left: object, right: object) -> IntegerType | FloatType:
    ranks = [_BY_RANK.index(promoted(each)) for each in (left, right)]
    lower, higher = _BY_RANK[min(ranks)], _BY_RANK[max(ranks)]
    return UNSIGNED_LONG_LONG if lower is LONG_LONG and higher is UINT64 else higher


def narrowest(*numbers: int) -> IntegerType:
    """The smallest integer type that holds the enumerators of an unscoped enumeration."""
    for candidate in (INT, UINT, INT64, UINT64):
        if all(candidate.lowest <= number <= candidate.highest for number in numbers):
            return candidate
    raise overflow(max(numbers), UINT64)


def as_integer(value: object) -> int:
    if not isinstance(value, int):
        raise mismatch("int", value)
    return int(value)


def shortest_float32(number: float) -> float:
    """The shortest decimal that is the same float32: 1e-05, not 9.99999974738e-06."""
    if not math.isfinite(number):
        return float(number)
    decimals = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(each for each in decimals if FLOAT.cast(each) == FLOAT.cast(number))
