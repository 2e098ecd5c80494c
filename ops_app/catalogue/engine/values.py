"""What is known of an operator once its definition has been evaluated.

Every `line` is a line of the definition's own file. What a macro or a header's function
declares gets the line of the call.
"""

from typing import Literal

import msgspec

from dashboard.files.problems import Problem
from dashboard.phrases import Phrase

ParameterKind = Literal["required", "optional", "dynamic", "virtual", "ignore"]
AttributeType = Literal[
    "bool", "float", "int", "str", "list_bool", "list_float", "list_int", "list_list_int"
]
Default = bool | int | float | str | tuple[bool | int | float | tuple[int, ...], ...]
FlawCode = Literal[
    "unequal-lengths",
    "unregistered-class",
    "duplicate-name",
    "repeated-declaration",
    "ignored-call",
    "build-flag",
]


class Parameter(msgspec.Struct, frozen=True, gc=False):
    """An input or an output."""

    name: str
    kind: ParameterKind
    dtypes: tuple[str, ...]  # "DT_FLOAT16"
    formats: tuple[str, ...]  # "ND"
    line: int | None = None
    # Its other settings, such as ("ValueDepend", "OPTIONAL"). None in what 0.2.0 stored.
    options: tuple[tuple[str, str], ...] | None = None


class Attribute(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    type: AttributeType
    required: bool
    default: Default | None = None  # None if, and only if, it is required
    default_name: str = ""  # "DT_FLOAT8_E4M3FN", where an enumerator gave the default
    line: int | None = None


class ChipSupport(msgspec.Struct, frozen=True):
    """One chip's matrix: entry i of every parameter's two lists forms column i.

    Lists of unequal length give no columns. A parameter that was given no dtypes has none here.
    """

    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    config: dict[str, str]  # "dynamicFormat.flag": "false"
    line: int | None = None


class Operator(msgspec.Struct, frozen=True):
    file: str  # with forward slashes, relative to the root of its tree
    name: str
    attrs: tuple[Attribute, ...] = ()
    inputs: tuple[Parameter, ...] = ()  # as declared, before any product is taken
    outputs: tuple[Parameter, ...] = ()
    socs: dict[str, ChipSupport] = {}  # AI Core, by the chip's name as the source spells it
    aicpu: dict[str, str] | None = None  # its AICPU settings, if it has any
    host_cpu: dict[str, str] | None = None
    mc2: tuple[str, ...] | None = None  # its HCCL groups, if it declares MC2
    line: int | None = None


class Flaw(msgspec.Struct, frozen=True):
    """A mistake that compiles, found while evaluating. Lint reports it."""

    code: FlawCode
    message: Phrase
    line: int | None
    operator: str


class DefinitionFile(msgspec.Struct, frozen=True):
    """The result of reading one file. A file with a `problem` has no operators."""

    file: str
    operators: tuple[Operator, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    problem: Problem | None = None
    # The SHA-256 of the file and of each header that it read, by path relative to the root; ""
    # for a header that was not found. While none of them changes, the result can be reused.
    sources: dict[str, str] = {}
