"""An operator's schema, such as `add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1)`."""

import re
from typing import Literal

import msgspec

Kind = Literal["tensor", "tensors", "scalar", "dtype", "number", "list", "dimname", "other"]

_SCHEMA = re.compile(r"(?:\w+::)?(\w+)(?:\.(\w+))?\((.*?)\)(?:\s*->.*)?", re.DOTALL)
_COMMA = re.compile(r",(?![^\[]*\])")
_PARAMETER = re.compile(r"(.+?)\s+(\w+)\s*(?:=\s*(.*))?", re.DOTALL)
_KINDS: dict[str, Kind] = {
    "Tensor": "tensor",
    "Scalar": "scalar",
    "ScalarType": "dtype",
    "Dimname": "dimname",
    **dict.fromkeys(("int", "SymInt", "float", "bool", "Layout", "MemoryFormat"), "number"),
}


class Parameter(msgspec.Struct, frozen=True, array_like=True):
    name: str
    kind: Kind
    optional: bool = False
    default: str | None = None
    is_out: bool = False


class Schema(msgspec.Struct, frozen=True, array_like=True):
    name: str
    overload: str
    parameters: tuple[Parameter, ...]

    @property
    def full_name(self) -> str:
        return f"{self.name}.{self.overload}" if self.overload else self.name

    @property
    def has_out(self) -> bool:
        return any(parameter.is_out for parameter in self.parameters)

    @property
    def is_in_place(self) -> bool:
        return self.name.endswith("_") and not self.name.endswith("__")


def parse_schema(text: str) -> Schema | None:
    if not (match := _SCHEMA.fullmatch(text.strip())):
        return None
    parameters = []
    keyword_only = False
    for part in filter(None, map(str.strip, _COMMA.split(match[3]))):
        if part == "*":
            keyword_only = True
        elif declared := _PARAMETER.fullmatch(part):
            spelling, name, default = declared.groups()
            is_out = keyword_only and "!" in spelling and "?" not in spelling
            optional = spelling.endswith("?")
            parameters.append(Parameter(name, _kind(spelling), optional, default, is_out))
        else:
            return None
    return Schema(match[1], match[2] or "", tuple(parameters))


def _kind(spelling: str) -> Kind:
    kind = _KINDS.get(re.split(r"\W", spelling)[0], "other")
    if "[" in spelling and kind != "dimname":
        return "tensors" if kind == "tensor" else "list"
    return kind
