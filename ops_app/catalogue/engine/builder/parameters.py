"""`OpParamDef` and `OpAttrDef`."""

from collections.abc import Callable
from typing import Self, get_args

import msgspec

from cpp_eval.errors import CppError
from cpp_eval.host import method
from cpp_eval.machine import Machine
from cpp_eval.scalars import BOOL, FLOAT, INT64, UINT, Enumerator, as_integer, shortest_float32
from cpp_eval.stdlib.sequences import vector_of
from cpp_eval.stdlib.strings import STRING
from cpp_eval.values import AUTO, Type, inapplicable
from dashboard.dtypes import DTYPES
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.builder.library import (
    CANN,
    DEPEND_SCOPE,
    DTYPE,
    FOLLOW_TYPE,
    FORMAT,
    OPTION,
    Builder,
    Remark,
)
from ops_app.catalogue.engine.declared import ASPECTS, Aspect, Choices, Declared
from ops_app.catalogue.engine.enums import FORMATS
from ops_app.catalogue.engine.values import (
    Attribute,
    AttributeType,
    Default,
    FlawCode,
    ParameterKind,
)

DTYPE_LIST, FORMAT_LIST = vector_of(DTYPE), vector_of(FORMAT)
_KINDS: dict[str, ParameterKind] = {kind.upper(): kind for kind in get_args(ParameterKind)}
_FOLLOWED: dict[str, tuple[Aspect, ...]] = {
    "ALL": ASPECTS,
    "DTYPE": ("dtypes",),
    "FORMAT": ("formats",),
    "SHAPE": (),
}
_NAMES = {
    "dtypes": {number: name for name, number in DTYPES.items()},
    "formats": {number: name for name, number in FORMATS.items()},
}


def _unnamed(enumerator: Enumerator) -> CppError:
    return CppError(say("{number} is no {type}", number=int(enumerator), type=enumerator.type))


def _named(enumerator: Enumerator) -> str:
    if not enumerator.name:
        raise _unnamed(enumerator)
    return enumerator.name


def _names(aspect: Aspect, numbers: tuple[int, ...]) -> tuple[str, ...]:
    try:
        return tuple(map(_NAMES[aspect].__getitem__, numbers))
    except KeyError as error:
        raise _unnamed(error.args[0]) from None


def _remark_on_repeat(run: Machine, name: str, is_same: bool) -> None:
    if is_same:
        message = say("{name} is declared again, just as before", name=name)
    else:
        message = say("{name} is declared again, which replaces what it had", name=name)
    code: FlawCode = "repeated-declaration" if is_same else "duplicate-name"
    run.emitted.append(Remark(code, message, run.line(name)))


class ParameterBuilder(Builder):
    """A call that the vendor's library rejects is ignored here too, and reported to lint."""

    def __init__(self, declared: Declared, is_repeat: bool) -> None:
        self.declared = declared
        self.is_repeat = is_repeat  # the operator had a parameter of this name already

    def assigned(self, run: Machine, new: Self) -> Self:
        raise inapplicable("=", self)

    def _ignore(self, run: Machine, message: Phrase) -> Self:
        run.emitted.append(Remark("ignored-call", message, run.line()))
        return self

    def _choose(self, run: Machine, aspect: Aspect, numbers: tuple[int, ...], free: bool) -> Self:
        names, old = _names(aspect, numbers), self.declared.choices(aspect)
        call = ("DataType" if aspect == "dtypes" else "Format") + "List" * free
        values: dict[str, str | int | float] = {"call": call, "name": self.declared.name}
        if old.mode == ("aligned" if free else "free"):
            message = say("{call} of {name} is ignored: it has the other kind of list", **values)
        elif not names:
            message = say("{call} of {name} is ignored: it is empty", **values)
        elif free and len(set(names)) < len(names):
            message = say("{call} of {name} is ignored: it repeats an entry", **values)
        else:
            line = run.line(self.declared.name)
            if self.is_repeat and aspect == "dtypes" and old.mode != "unset":
                _remark_on_repeat(run, self.declared.name, names == (old.aligned or old.free))
            new = Choices("free", (), names, line) if free else Choices("aligned", names, (), line)
            setattr(self.declared, aspect, new)
            return self
        return self._ignore(run, message)

    @method("DataType", DTYPE_LIST)
    def dtypes(self, run: Machine, numbers: tuple[int, ...]) -> Self:
        return self._choose(run, "dtypes", numbers, free=False)

    @method("DataTypeList", DTYPE_LIST)
    def free_dtypes(self, run: Machine, numbers: tuple[int, ...]) -> Self:
        return self._choose(run, "dtypes", numbers, free=True)

    @method("Format", FORMAT_LIST)
    def formats(self, run: Machine, numbers: tuple[int, ...]) -> Self:
        return self._choose(run, "formats", numbers, free=False)

    @method("FormatList", FORMAT_LIST)
    def free_formats(self, run: Machine, numbers: tuple[int, ...]) -> Self:
        return self._choose(run, "formats", numbers, free=True)

    @method("ParamType", OPTION)
    def kind(self, run: Machine, option: Enumerator) -> Self:
        self.declared.kind = _KINDS[_named(option)]
        return self

    @method("ValueDepend", OPTION)
    @method("ValueDepend", OPTION, DEPEND_SCOPE)
    def depend(self, run: Machine, option: Enumerator, *scope: Enumerator) -> Self:
        self.declared.depends_on_value = option.name in ("REQUIRED", "OPTIONAL")
        names = (_named(each) for each in (option, *scope) if each.name != "ALL")
        return self._set_option("ValueDepend", ",".join(names))

    @method("UnknownShapeFormat", FORMAT_LIST)
    def unknown_shape_formats(self, run: Machine, numbers: tuple[int, ...]) -> Self:
        return self._set_option("UnknownShapeFormat", ",".join(_names("formats", numbers)))

    def _set_option(self, name: str, value: str) -> Self:
        # A new dict, as copies of the parameter share the old one.
        self.declared.options = self.declared.options | {name: value}
        return self

    @method("Scalar ScalarList")
    def scalar(self, run: Machine) -> Self:
        self.declared.is_scalar = True
        return self

    @method("To", DTYPE)
    @method("To", STRING)
    def to(self, run: Machine, target: Enumerator | str) -> Self:
        declared = self.declared
        if not declared.is_scalar or declared.follows:
            message = say(
                "To of {name} is ignored: it needs Scalar before it, and no Follow",
                name=declared.name,
            )
            return self._ignore(run, message)
        if isinstance(target, str):
            declared.to_input = target
        else:
            declared.to_dtype = "" if target.name == "DT_UNDEFINED" else _named(target)
        return self

    @method("Follow", STRING)
    @method("Follow", STRING, FOLLOW_TYPE)
    def follow(self, run: Machine, name: str, what: Enumerator | None = None) -> Self:
        declared = self.declared
        if declared.to_dtype or declared.to_input:
            message = say("Follow of {name} is ignored: it has To", name=declared.name)
            return self._ignore(run, message)
        declared.follows = name
        declared.followed_aspects = ASPECTS if what is None else _FOLLOWED[_named(what)]
        return self

    @method("AutoContiguous IgnoreContiguous OutputShapeDependOnCompute")
    @method("FormatForBinQuery", FORMAT_LIST)
    @method("DataTypeForBinQuery", DTYPE_LIST)
    @method("Version", UINT)
    @method("Comment", STRING)
    @method("InitValue", AUTO)
    def ignore_setting(self, run: Machine, *arguments: object) -> Self:
        return self


def _plain(value: object) -> bool | int | float | str | tuple[object, ...]:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, float):
        return shortest_float32(value)
    return value if isinstance(value, bool | str) else as_integer(value)


def _setter(
    call: str, attribute_type: AttributeType, value_type: Type, zero: Default
) -> Callable[..., "AttributeBuilder"]:
    @method(call)
    @method(call, AUTO)
    def set_type(self: "AttributeBuilder", run: Machine, *value: object) -> "AttributeBuilder":
        before = self.attribute() if self.is_repeat and self.defaults else None
        self.attribute_type = attribute_type
        self.defaults.setdefault(attribute_type, (zero, ""))
        if value:
            default = msgspec.convert(_plain(value_type.for_host(run, value[0])), Default)
            name = value[0].name if isinstance(value[0], Enumerator) else ""
            self.defaults[attribute_type] = (default, name)
        if before:
            _remark_on_repeat(run, self.name, before == self.attribute())
        return self

    return set_type


class AttributeBuilder(Builder):
    def __init__(self, name: str, line: int | None) -> None:
        self.name, self.line = name, line
        self.required = True
        self.attribute_type: AttributeType = "bool"
        self.defaults: dict[AttributeType, tuple[Default, str]] = {}
        self.is_repeat = False

    set_bool = _setter("Bool", "bool", BOOL, False)
    set_float = _setter("Float", "float", FLOAT, 0.0)
    set_int = _setter("Int", "int", INT64, 0)
    set_string = _setter("String", "str", STRING, "")
    set_bools = _setter("ListBool", "list_bool", vector_of(BOOL), ())
    set_floats = _setter("ListFloat", "list_float", vector_of(FLOAT), ())
    set_ints = _setter("ListInt", "list_int", vector_of(INT64), ())
    set_int_lists = _setter("ListListInt", "list_list_int", vector_of(vector_of(INT64)), ())

    @method("AttrType", OPTION)
    def kind(self, run: Machine, option: Enumerator) -> Self:
        self.required &= option.name != "OPTIONAL"
        return self

    @method("Version", UINT)
    @method("Comment", STRING)
    def describe(self, run: Machine, detail: object) -> Self:
        return self

    def attribute(self) -> Attribute:
        default, name = self.defaults.get(self.attribute_type, (False, ""))
        if self.required:
            return Attribute(self.name, self.attribute_type, True, line=self.line)
        return Attribute(self.name, self.attribute_type, False, default, name, self.line)


CANN.host_class("ops::OpParamDef", ParameterBuilder)
CANN.host_class("ops::OpAttrDef", AttributeBuilder)
