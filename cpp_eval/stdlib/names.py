"""The standard library's types and its plain functions, under their names."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial

from cpp_eval.errors import CppError, undefined_result, unknown_type, wrong_template_arguments
from cpp_eval.host import CALLABLE, IGNORED, PLACE, HostFunction, Signature
from cpp_eval.machine import Machine
from cpp_eval.operators import apply, is_true
from cpp_eval.pointers import NULL, Pointer, PointerType
from cpp_eval.scalars import (
    DOUBLE,
    FLOAT,
    LONG_LONG,
    SCALAR_TYPES,
    UINT64,
    IntegerType,
    as_integer,
    promoted,
)
from cpp_eval.scope import Element, Scope, Slot, load
from cpp_eval.stdlib.algorithms import STD
from cpp_eval.stdlib.maps import KeyedType
from cpp_eval.stdlib.optionals import NULLOPT, OptionalType
from cpp_eval.stdlib.sequences import Kind, ListType, Vector
from cpp_eval.stdlib.streams import STREAM
from cpp_eval.stdlib.strings import STD_STRING, STRING, STRING_VIEW, StringMethods, std_string
from cpp_eval.stdlib.tuples import TupleType
from cpp_eval.templates import Template, only_types
from cpp_eval.values import (
    AUTO,
    AnyType,
    MovedFrom,
    Object,
    Reference,
    Type,
    as_object,
    assign,
    copy,
    deduced_type,
    type_of,
)
from dashboard.phrases import say

__all__ = ["STD", "array_length", "deduce_list"]

Arguments = Sequence[object]
FLOAT_LIMITS = {
    FLOAT: {"max": (2 - 2**-23) * 2**127, "min": 2**-126, "epsilon": 2**-23},
    DOUBLE: {name: getattr(sys.float_info, name) for name in ("max", "min", "epsilon")},
}


def _function(implementation: Callable[..., object], *parameters: Type) -> HostFunction:
    """With no parameters, it takes any arguments."""
    function = HostFunction("()")
    function.signatures.append(Signature(implementation, parameters, None if parameters else PLACE))
    return function


def _template(names: str, build: Callable[..., object], count: int | None = 1) -> None:
    """A template of `count` types, which `build` takes as its arguments."""
    name = names.split()[0]
    STD.add(names, Template(name, lambda run, given: build(*only_types(name, given, count))))


def _list_type(kind: Kind, run: Machine, arguments: Arguments) -> ListType:
    if kind != "std::array":
        return ListType(kind, only_types(kind, arguments, 1)[0])
    if len(arguments) != 2:
        raise wrong_template_arguments(kind)
    (element,), length = only_types(kind, arguments[:1]), arguments[1]
    return ListType(kind, element, length if isinstance(length, AnyType) else array_length(length))


def array_length(value: object) -> int:
    return int(UINT64.cast(as_integer(value)))


def deduce_list(kind: Kind, values: Arguments) -> ListType:
    element = deduced_type(values[0])
    if any(type_of(value) != element for value in values) or element == Pointer.type:
        raise unknown_type(kind)
    if len(values) == 1 and isinstance(element, ListType) and element.template == kind:
        return element
    return ListType(kind, element, len(values) if kind == "std::array" else None)


def _numeric_limits(number_type: Type) -> Scope:
    limits: dict[str, float]
    if isinstance(number_type, IntegerType):
        limits = {"max": number_type.highest, "min": number_type.lowest}
        limits["lowest"] = number_type.lowest
    else:
        limits = next((dict(v) for k, v in FLOAT_LIMITS.items() if k is number_type), {})
        limits |= {"infinity": math.inf, "quiet_NaN": math.nan, "lowest": -limits.get("max", 0)}
    scope = Scope(is_local=False)
    for name, limit in limits.items():
        function = scope.names[name] = HostFunction(name)
        function.signatures.append(Signature(partial(_constant, number_type, limit), ()))
    return scope


def _constant(number_type: Type, number: float, run: Machine) -> object:
    return number_type.convert(run, number)


def _make_shared(target: Type) -> HostFunction:
    return _function(lambda run, *given: Pointer(Slot(target.construct(run, given))))


def _get(run: Machine, arguments: Arguments) -> HostFunction:
    def get(run: Machine, value: object) -> object:
        parts = list(as_object(value).elements())
        return Element(parts, as_integer(arguments[0] if arguments else None)).value

    return _function(get, AUTO)


def _add_types() -> None:
    for name, scalar in SCALAR_TYPES.items():
        STD.add(f"{name} std::{name}", scalar)
    kinds: tuple[Kind, ...] = ("std::vector", "std::array", "std::initializer_list")
    for kind in kinds:
        STD.add(kind, Template(kind, partial(_list_type, kind), partial(deduce_list, kind)))
    for name in ("std::map", "std::unordered_map", "std::set", "std::unordered_set"):
        _template(name, partial(KeyedType, name), 2 if name.endswith("map") else 1)
    tuples = Template(
        "std::tuple", lambda run, given: TupleType(only_types("std::tuple", given)), TupleType.of
    )
    STD.add("std::pair std::tuple std::make_pair std::make_tuple", tuples)
    STD.add("std::string", STD_STRING)
    STD.add("std::string_view", STRING_VIEW)
    STD.add("std::ostringstream std::stringstream std::ostream", STREAM)
    STD.add("std::nullopt", NULLOPT)
    _template("std::optional", OptionalType)
    _template("std::function", lambda signature: signature)
    STD.add("std::get", Template("std::get", _get))
    _template("std::shared_ptr std::unique_ptr", partial(PointerType, is_smart=True))
    _template("std::make_shared std::make_unique", _make_shared)
    _template("std::numeric_limits", _numeric_limits)
    _template("static_cast const_cast", lambda target: target)
    _template("std::forward", lambda given: _function(partial(_forward, given), PLACE))
    _template(
        "std::decay_t std::remove_reference_t",
        lambda given: given.target if isinstance(given, Reference) else given,
    )


def _add_constants() -> None:
    integers = {"INT": "int", "UINT": "uint32_t", "LONG": "int64_t"}
    integers |= {"SIZE": "size_t"} | {
        name[:-2].upper(): name for name in SCALAR_TYPES if "int" in name[:4] and name != "int"
    }
    for prefix, name in integers.items():
        integer = SCALAR_TYPES[name]
        if isinstance(integer, IntegerType):
            wide = promoted(integer.cast(0))
            STD.add(f"{prefix}_MAX", wide.cast(integer.highest))
            STD.add(f"{prefix}_MIN", wide.cast(integer.lowest))
    STD.add("LLONG_MAX", LONG_LONG.cast(LONG_LONG.highest))
    STD.add("LLONG_MIN", LONG_LONG.cast(LONG_LONG.lowest))
    for prefix, floating in (("FLT", FLOAT), ("DBL", DOUBLE)):
        for name, limit in FLOAT_LIMITS[floating].items():
            STD.add(f"{prefix}_{name.upper()}", floating.cast(limit))
    STD.add("INFINITY HUGE_VALF", FLOAT.cast(math.inf))
    STD.add("NAN", FLOAT.cast(math.nan))
    STD.add("M_PI", math.pi)
    STD.add("M_E", math.e)
    STD.add("NULL", NULL)
    STD.add("std::cout std::cerr std::endl std::setw printf std::printf", IGNORED)


def _mathematical(function: Callable[..., float], run: Machine, *operands: object) -> float:
    """Computes in float if every operand is a float, and otherwise in double."""
    numbers = [DOUBLE.convert(run, operand) for operand in operands]
    try:
        result = float(function(*numbers))
    except (ValueError, OverflowError):
        raise undefined_result(f"{function.__name__}({', '.join(map(str, numbers))})") from None
    return FLOAT.cast(result) if all(map(FLOAT.holds, operands)) else result


def _add_functions() -> None:
    for name in ("sqrt", "ceil", "floor", "fabs", "exp", "log", "log2"):
        STD.function(f"std::{name}", AUTO)(partial(_mathematical, getattr(math, name)))
        STD.function(name, DOUBLE)(partial(_mathematical, getattr(math, name)))
        STD.function(f"{name}f", FLOAT)(partial(_mathematical, getattr(math, name)))
    for name, operator in {"less": "<", "greater": ">", "plus": "+", "multiplies": "*"}.items():
        _template(f"std::{name}", partial(_functor, operator), None)
    STD.function("std::pow", AUTO, AUTO)(partial(_mathematical, math.pow))
    STD.function("pow", DOUBLE, DOUBLE)(partial(_mathematical, math.pow))
    for name in ("begin", "end", "cbegin", "cend", "size", "empty"):
        STD.function(f"std::{name}", AUTO)(partial(_through_method, name))


def _functor(operator: str, operand: Type = AUTO, *_: Type) -> HostFunction:
    """`std::less<int>` is called once to make the object, and that is then called to compare."""
    applied = _function(lambda run, *both: apply(run, operator, *both), operand, operand)
    return _function(lambda run, *_: applied)


def _through_method(name: str, run: Machine, container: object) -> object:
    return as_object(container).call_method(run, name, ())


_add_types()
_add_constants()
_add_functions()


@STD.function("std::move", PLACE)
def _move(run: Machine, argument: object) -> object:
    """Marks the variable as moved from: its value is then unspecified, so using it is refused."""
    value = load(argument)
    if isinstance(argument, Slot) and _owns_something(value):
        argument.value = MovedFrom(argument)
        if isinstance(value, Vector):  # pointers to its old entries become invalid too
            old, value = value, value.copy(run)
            old.items.clear()
    return value


def _owns_something(value: object) -> bool:
    return STD_STRING.holds(value) or (isinstance(value, Object) and value.type is not CALLABLE)


def _forward(declared: Type, run: Machine, argument: object) -> object:
    return argument if isinstance(declared, Reference) else _move(run, argument)


@STD.function("std::swap", PLACE, PLACE)
def _swap(run: Machine, left: object, right: object) -> None:
    if isinstance(vector := load(left), Vector):  # references to its entries move with them
        vector.swap(run, load(right))
        return
    kept = copy(run, load(left))
    assign(run, left, right)
    assign(run, right, kept)


@STD.function("std::make_optional", AUTO)
def _make_optional(run: Machine, value: object) -> object:
    return OptionalType(deduced_type(value)).convert(run, value)


@STD.function("std::tie", rest=PLACE)
def _tie(run: Machine, *places: object) -> object:
    return TupleType([Reference(type_of(load(place))) for place in places]).construct(run, places)


@STD.function("std::abs", AUTO)
def _absolute(run: Machine, number: object) -> object:
    return apply(run, "-" if apply(run, "<", number, 0) else "+", number)


@STD.function("assert", AUTO)
def _assert(run: Machine, condition: object) -> None:
    if not is_true(condition):
        raise CppError(say("this assertion fails"))


@STD.function("std::to_string", AUTO)
def _to_string(run: Machine, number: object) -> object:
    return std_string(f"{number:f}" if isinstance(number, float) else str(as_integer(number)))


@STD.function("strcmp std::strcmp", STRING, STRING)
def _compare_strings(run: Machine, left: str, right: str) -> int:
    return StringMethods(left).compare(run, right)


@STD.function("strlen std::strlen", STRING)
def _string_length(run: Machine, string: str) -> int:
    return StringMethods(string).size(run)
