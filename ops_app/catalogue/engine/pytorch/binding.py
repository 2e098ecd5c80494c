"""Binds a call's inputs to a schema's parameters. That tells which overload it uses."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from dashboard.dtypes import find_dtype
from ops_app.catalogue.engine.pytorch.evaluation import BLANK
from ops_app.catalogue.engine.pytorch.schemas import Parameter, Schema
from traces_app.engine.inputs import SCALAR_TYPES, Input, parse_value

Arguments = dict[str, Any]  # by parameter, as `evaluate` takes them

_RECORDED_AS = {
    "tensor": ("tensor",),
    "tensors": ("tensors", "list", "blank"),  # a list of optional tensors is not recorded
    "scalar": ("scalar",),
    "dtype": ("scalar",),
    "number": ("scalar",),
    "list": ("list", "blank", "tensors"),
    "dimname": (),
    "other": ("blank",),
}
_NUMBER_DTYPES = ("DT_DOUBLE", "DT_INT64", "DT_BOOL", "DT_COMPLEX128")
_FIRST_NAMES = ("self", "input", "x")


def bind_recorded(schema: Schema, inputs: Sequence[Input], takes_numbers: bool) -> Arguments | None:
    """An older torch_npu may have lacked the last parameters, if they have defaults."""
    later = schema.parameters[len(inputs) :]
    if len(inputs) > len(schema.parameters) or any(each.default is None for each in later):
        return None
    pairs = list(zip(schema.parameters, inputs, strict=False))
    for parameter, given in pairs:
        may_be_blank = parameter.optional or parameter.kind == "tensor"
        if given.kind not in _RECORDED_AS[parameter.kind] and not (given == BLANK and may_be_blank):
            return None
    arguments = {parameter.name: _recorded(parameter, given) for parameter, given in pairs}
    arguments |= {parameter.name: _default(parameter) for parameter in later}
    if takes_numbers and (name := _python_number(schema, arguments)):
        arguments[name] = replace(arguments[name], is_number=True)
    return arguments


def blank_tensors(schema: Schema, arguments: Arguments) -> int:
    """A blank may stand for an undefined tensor, but an overload that needs none fits better."""
    required = (each for each in schema.parameters if each.kind == "tensor" and not each.optional)
    return sum(arguments[each.name] == BLANK for each in required)


def _recorded(parameter: Parameter, given: Input) -> Any:
    if given == BLANK:
        if parameter.kind == "tensors":
            return Input("tensors")
        return None if parameter.kind == "other" else BLANK
    if parameter.kind == "dtype":
        return SCALAR_TYPES.get(given.value, (None, None))[1]  # type: ignore[arg-type]
    return given.value if parameter.kind == "number" else given


def _python_number(schema: Schema, arguments: Arguments) -> str | None:
    """A trace shows the 2 of `x * 2` as a 0-d tensor of the widest dtype of its kind."""
    names = [each.name for each in schema.parameters if each.kind == "tensor" and not each.is_out]
    operands = names[1:] if schema.is_in_place else names if len(names) > 1 else []
    for name in reversed(operands):
        if arguments[name].shape == () and arguments[name].dtype in _NUMBER_DTYPES:
            return name
    return None


def bind_values(schema: Schema, values: Sequence[Any]) -> Arguments | None:
    """For a call that an implementation makes, with C++ defaults for the rest."""
    if len(values) > len(schema.parameters):
        return None
    arguments = {}
    for index, parameter in enumerate(schema.parameters):
        if index >= len(values):
            if parameter.default is None and not parameter.optional:
                return None
            arguments[parameter.name] = _default(parameter)
        elif _takes(parameter, value := values[index]):
            is_number = parameter.kind == "scalar" and isinstance(value, int | float)
            arguments[parameter.name] = Input("scalar", value=value) if is_number else value
        else:
            return None
    return arguments


def _takes(parameter: Parameter, value: Any) -> bool:
    if value is None or value == BLANK:
        return parameter.kind != "dimname"
    if isinstance(value, Input):
        return value.kind == parameter.kind
    if isinstance(value, str):
        return parameter.kind in ("dtype", "other", "number")
    return parameter.kind in ("scalar", "number", "list", "other")


def _default(parameter: Parameter) -> Any:
    if parameter.default == "None" or (parameter.default is None and parameter.optional):
        return BLANK
    if parameter.kind in ("tensor", "tensors"):  # a default, such as [], names no tensor
        return BLANK
    value = parse_value(parameter.default or "")
    if parameter.kind == "dtype":  # a schema gives it by number, or as "long"
        numbered = SCALAR_TYPES.get(value) if isinstance(value, int) else None
        return numbered[1] if numbered else find_dtype(parameter.default or "")
    if parameter.kind in ("scalar", "list"):
        return Input(parameter.kind, value=value)
    return (parameter.default or "").strip("\"'") or None if parameter.kind == "other" else value


def bind_named(schema: Schema, dtypes: Mapping[str, str]) -> Arguments | None:
    """For a question that gives dtypes by parameter. `input` may stand for `self`, and the reverse.

    Optional arguments that it does not name are left out, as a user would leave them.
    """
    by_name = {parameter.name: parameter for parameter in schema.parameters}
    first = next((each.name for each in schema.parameters if each.kind.startswith("tensor")), "")
    given = {
        first if name in _FIRST_NAMES and name not in by_name else name: dtype
        for name, dtype in dtypes.items()
    }
    typed = ("tensor", "tensors", "scalar", "dtype")
    if any(name not in by_name or by_name[name].kind not in typed for name in given):
        return None
    arguments: Arguments = {}
    for name, parameter in by_name.items():
        if name in given:
            kind = parameter.kind
            arguments[name] = given[name] if kind == "dtype" else Input(kind, given[name])  # type: ignore[arg-type]
        elif parameter.kind in ("tensor", "tensors") and not parameter.optional:
            arguments[name] = Input(parameter.kind)
        else:
            arguments[name] = _default(parameter)
    return arguments
