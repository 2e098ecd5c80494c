"""An input or an output, as the builder's calls have left it."""

from typing import Literal

import msgspec

from ops_app.catalogue.engine.values import Parameter, ParameterKind

Aspect = Literal["dtypes", "formats"]
ASPECTS: tuple[Aspect, ...] = ("dtypes", "formats")


class Choices(msgspec.Struct, frozen=True):
    """A parameter's dtypes, or its formats.

    `DataType` and `Format` give aligned lists, whose entry i belongs to column i.
    `DataTypeList` and `FormatList` give free lists, which multiply the columns.
    """

    mode: Literal["unset", "aligned", "free"] = "unset"
    aligned: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    line: int | None = None

    def overridden_by(self, other: "Choices") -> "Choices":
        """As in the vendor's library, the mode is replaced even by "unset"."""
        aligned, free = other.aligned or self.aligned, other.free or self.free
        return Choices(other.mode, aligned, free, other.line or self.line)


class Declared(msgspec.Struct):
    name: str
    line: int | None
    kind: ParameterKind = "required"
    dtypes: Choices = Choices()
    formats: Choices = Choices()
    is_scalar: bool = False
    depends_on_value: bool = False
    to_dtype: str = ""  # a scalar's dtype in every column
    to_input: str = ""  # or the input whose dtype it takes
    follows: str = ""
    followed_aspects: tuple[Aspect, ...] = ()
    options: dict[str, str] = {}

    def parameter(self, dtypes: tuple[str, ...], formats: tuple[str, ...]) -> Parameter:
        options = tuple(self.options.items())
        return Parameter(self.name, self.kind, dtypes, formats, self.line, options)

    def choices(self, aspect: Aspect) -> Choices:
        return self.dtypes if aspect == "dtypes" else self.formats

    def overridden_by(self, other: "Declared") -> "Declared":
        return msgspec.structs.replace(
            other,
            dtypes=self.dtypes.overridden_by(other.dtypes),
            formats=self.formats.overridden_by(other.formats),
            depends_on_value=self.depends_on_value or other.depends_on_value,
            options=self.options | other.options,
        )


class Ports(msgspec.Struct):
    inputs: dict[str, Declared] = {}
    outputs: dict[str, Declared] = {}

    def all(self) -> list[Declared]:
        return [*self.inputs.values(), *self.outputs.values()]

    def overridden_by(self, other: "Ports") -> "Ports":
        """A copy of these ports, with a chip's own declarations applied."""
        return Ports(_merged(self.inputs, other.inputs), _merged(self.outputs, other.outputs))

    def copy(self) -> "Ports":
        return self.overridden_by(Ports())


def _merged(base: dict[str, Declared], overrides: dict[str, Declared]) -> dict[str, Declared]:
    merged = {name: msgspec.structs.replace(each) for name, each in (base | overrides).items()}
    for name in base.keys() & overrides.keys():
        merged[name] = base[name].overridden_by(overrides[name])
    return merged
