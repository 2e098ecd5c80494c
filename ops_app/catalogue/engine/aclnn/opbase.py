"""Stands in for CANN's headers: tensors, the executor, the platform, and the checking macros.

Dtypes and the chip are tracked. Shapes, formats and attributes are free, and no tensor is empty.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import (
    FALSE,
    FREE,
    POSITIVE,
    TRUE,
    Items,
    Mark,
    Object,
    Several,
    Symbol,
    Unknown,
)
from cpp_eval.symbolic.containers import contains, entry, size
from cpp_eval.symbolic.declarations import Function, Names, Type
from cpp_eval.symbolic.diagrams import NOTHING, Atom, Value, constant, variable
from cpp_eval.symbolic.library import Builtins, Call, Library
from cpp_eval.symbolic.logic import both, lifted, never, project, select, when_false, when_true
from cpp_eval.symbolic.run import RESULT, Event, Expression, Run
from cpp_eval.symbolic.scope import fixed
from cpp_eval.syntax import text
from dashboard.dtypes import DTYPES
from ops_app.catalogue.engine.aclnn import promotion
from ops_app.catalogue.engine.aclnn.macros import PRELUDE
from ops_app.catalogue.engine.aclnn.values import Core

# For each chip, its `SocVersion` and its `NpuArch`.
PLATFORMS = {
    "ascend910": ("ASCEND910", 1001),
    "ascend910b": ("ASCEND910B", 2201),
    "ascend910_93": ("ASCEND910_93", 2201),
    "ascend950": ("ASCEND950", 3510),
    "ascend310p": ("ASCEND310P", 2002),
    "ascend310b": ("ASCEND310B", 3002),
    "ascend350": ("ASCEND350", 3510),
    "kirinx90": ("KIRINX90", 3003),
    "kirin9030": ("KIRIN9030", 3113),
}
# In the order of their numbers, as the source compares them with < and >.
_SOC_VERSIONS = [
    "ASCEND910",
    "ASCEND910B",
    "ASCEND910_93",
    "ASCEND950",
    "ASCEND910E",
    "ASCEND310",
    "ASCEND310P",
    "ASCEND310B",
    "ASCEND310C",
    "ASCEND610LITE",
    "KIRINX90",
    "KIRIN9030",
    "ASCEND350",
]
CHIP = 0  # the level of its variable
_SOC_VERSION = variable(CHIP, [_SOC_VERSIONS.index(soc) for soc, _ in PLATFORMS.values()])
_NPU_ARCH = variable(CHIP, [arch for _, arch in PLATFORMS.values()])

SYMBOLS = {name: Symbol("DataType", name, number) for name, number in DTYPES.items()}
_BY_NUMBER = {symbol.number: symbol for symbol in SYMBOLS.values()}

# This cell holds the slowest kind of kernel that a path has launched so far.
SLOWEST = RESULT - 1
CORE_RANKS: dict[Core | None, int] = {"ai_core": 1, None: 2, "ai_cpu": 3}
_slower = lifted(max)


class Tensor(Object, frozen=True):
    dtype: Atom
    type: str = "aclTensor"  # or aclScalar
    is_given: bool = False  # by the API's caller

    @property
    def type_name(self) -> str:
        return self.type


class Executor(Object, frozen=True):
    pass


EXECUTOR = constant(Executor())


class Prepared(NamedTuple):
    """The API copies or casts a tensor. Some do that before they check it."""


class CheckPassed(NamedTuple):
    """The API turns to a kernel."""


class WrapperRefused(NamedTuple):
    """A kernel's wrapper gives no result."""


class Launched(NamedTuple):
    kernel: str
    core: Core | None
    place: Place
    chosen_at: Place | None


def _launch(run: Run, kernel: str, core: Core | None, place: Place) -> None:
    run.note(CheckPassed())
    run.note(Launched(kernel, core, place, run.chosen_at if core else None))
    run.cells[SLOWEST] = _slower[run.cells.get(SLOWEST, FALSE), constant(CORE_RANKS[core])]


FUNCTIONS, METHODS = Builtins(), Builtins()


def _dtype_name(atom: Atom) -> str | None:
    symbol = _BY_NUMBER.get(atom) if isinstance(atom, int) else atom
    return symbol.name if isinstance(symbol, Symbol) else None


def _add_dtype_function(names: str, count: int, function: Callable[..., Atom | None]) -> None:
    def of(*atoms: Atom) -> Atom:
        dtypes = list(map(_dtype_name, atoms))
        result = function(*dtypes) if all(dtypes) else None
        return Mark.FREE if result is None else int(result) if isinstance(result, bool) else result

    operation = lifted(of)
    FUNCTIONS.add(names, count)(lambda call: operation[tuple(call.arguments[:count])])


_add_dtype_function("PromoteType", 2, lambda a, b: SYMBOLS[promotion.promote(a, b)])
_add_dtype_function("CanCast", 2, promotion.can_cast)
_add_dtype_function("IsComplexType", 1, promotion.COMPLEX.__contains__)
_add_dtype_function("IsFloatingType", 1, promotion.FLOATING.__contains__)
_add_dtype_function("IsBasicType", 1, promotion.BASIC.__contains__)
_add_dtype_function("IsNumberType", 1, promotion.NUMBERS.__contains__)
_add_dtype_function("IsRealNumberType", 1, promotion.REAL_NUMBERS.__contains__)
_add_dtype_function("TypeSize GetSizeByDataType aclDataTypeSize", 1, promotion.type_size)
_add_dtype_function("ToOpDataType ToAclDataType", 1, SYMBOLS.get)
_as_dtype = lifted(lambda atom: _BY_NUMBER.get(atom, atom))
_is_integral = lifted(
    lambda atom, with_bool: (
        int(name in promotion.INTEGRAL or (name == "DT_BOOL" and with_bool != 0))
        if (name := _dtype_name(atom))
        else Mark.FREE
    )
)


@FUNCTIONS.add("IsIntegralType", 1)
def _integral(call: Call) -> Value:
    return _is_integral[call.arguments[0], (*call.arguments, FALSE)[1]]


FUNCTIONS.add("CheckType", 2)(lambda c: contains(c.arguments[1], c.arguments[0], c.place))
FUNCTIONS.add("CREATE_EXECUTOR UniqueExecutor")(lambda call: EXECUTOR)
FUNCTIONS.add("IsNullptr", 1)(lambda call: select[call.arguments[0], FALSE, TRUE])
# These take tensors or dtypes, or nothing, and tell only of shapes, memory and text.
FUNCTIONS.add(
    """GetCurrentPlatformInfo ToString IsContiguous CanPickViewAsContiguous Validate CheckDims
    CheckReduceOutShape CheckNCDimValid CalcShapeBytes Shape Strides DataTypeToSerialString
    DataTypeToAscendString
    CeilDiv CeilAlign FloorDiv FloorAlign"""
)(lambda call: FREE)
METHODS.add(
    """GetViewFormat GetStorageFormat
    GetOriginalFormat GetViewStrides GetViewOffset GetStorageOffset GetStorageAddr GetData
    GetTensor GetPlacement IsFromWorkspace IsView ToString GetString
    ToFloat ToDouble ToBool ToInt8 ToInt16
    ToInt32 ToInt64 ToUint8 ToUint16 ToUint32 ToUint64 ToFp16 ToBf16 ToComplex64 ToComplex128
    CheckOverflows SetViewShape SetStorageShape SetOriginalShape SetViewFormat SetStorageFormat
    SetOriginalFormat SetViewStrides SetViewOffset SetStorageOffset SetStorageAddr
    SetFromWorkspace GetWorkspaceSize ReleaseTo AbandonCache AllocIntArray AllocFloatArray
    AllocBoolArray GetDimNum AppendDim SetDim SetDimNum"""
)(lambda call: FREE)
METHODS.add("GetDim GetShapeSize Numel GetCubeCoreNum GetVectorCoreNum GetBlockSize")(
    lambda call: POSITIVE
)
_SHAPE = constant(Several(POSITIVE))
METHODS.add("GetViewShape GetStorageShape GetOriginalShape")(lambda call: _SHAPE)
METHODS.add("IsEmpty")(lambda call: FALSE)
METHODS.add("GetSocVersion")(lambda call: _SOC_VERSION)
METHODS.add("GetCurNpuArch")(lambda call: _NPU_ARCH)
METHODS.add("CheckSupport GetSocLongVersion")(lambda c: constant(Unknown(c.names[-1], c.place)))


@METHODS.add("Size", 1)
def _size(call: Call) -> Value:
    is_tensor = any(isinstance(atom, Tensor) for atom in call.arguments[0].atoms)
    return POSITIVE if is_tensor else size(call.arguments[0])


_dtype_of = lifted(lambda atom: atom.dtype if isinstance(atom, Tensor) else None)
_tensor_of = lifted(lambda dtype: Tensor(_BY_NUMBER.get(dtype, dtype)))


@METHODS.add("GetDataType", 1)
def _dtype(call: Call) -> Value:
    tensor = call.arguments[0]
    if all(isinstance(atom, (Tensor, int, Unknown)) for atom in tensor.atoms):
        return _dtype_of[tensor,]
    unknown = constant(Unknown("GetDataType", call.place))
    return project(
        tensor,
        lambda a: constant(a.dtype) if isinstance(a, Tensor) else NOTHING if a == 0 else unknown,
    )


@FUNCTIONS.add("aclGetDataType", 2)
def _write_dtype(call: Call) -> Value:
    call.run.store(call.arguments[1], _dtype(call))
    return FALSE


def _derived(call: Call, index: int) -> Value:
    """A new tensor with the dtype of an argument."""
    return _tensor_of[_dtype(call._replace(arguments=call.arguments[index:])),]


def _has(value: Value, kind: type) -> bool:
    return any(isinstance(atom, kind) for atom in value.atoms)


def _unknown_tensor(call: Call) -> Value:
    return constant(Tensor(Unknown(call.names[-1], call.place)))


@METHODS.add("AllocTensor AllocHostTensor ConvertToTensor", 2)
def _new_tensor(call: Call) -> Value:
    dtypes = [each for each in call.arguments[1:] if _has(each, Symbol)]
    return _tensor_of[dtypes[0],] if dtypes else _unknown_tensor(call)


METHODS.add("CreateView", 2)(lambda call: _derived(call, 1))
METHODS.add("AllocScalar")(lambda c: constant(Tensor(Unknown("AllocScalar", c.place), "aclScalar")))


@METHODS.add("AllocTensorList", 2)
def _new_list(call: Call) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, (Items, Several)):
            return constant(atom)
        return constant(Several(constant(atom) if isinstance(atom, Tensor) else unknown, POSITIVE))

    unknown = _unknown_tensor(call)
    return project(call.run.load(call.arguments[1]), of)


@METHODS.add("SetDataType", 2)
def _set_dtype(call: Call) -> Value:
    """Tensors are values here, so other pointers to the caller's tensor are found by value."""
    old, new = call.arguments[0], _tensor_of[call.arguments[1],]
    call.assign(0, new)
    if any(isinstance(atom, Tensor) and atom.is_given for atom in old.atoms):
        cells = call.run.cells
        cells.update({cell: new for cell, value in cells.items() if value is old})
    return FREE


# The steps around a computation. They count as kernels only for the APIs in their own folders.
_COPIES = """Contiguous ViewCopy Reshape ReFormat TransData TransDataSpecial Transpose SqueezeNd
    UnsqueezeNd CopyToNpu CopyToNpuSync CopyNpuToNpu"""
_CASTS = "Cast CastOnlyForConvBackward"


@FUNCTIONS.add(_COPIES, 1)
def _copy(call: Call) -> Value:
    call.run.note(Prepared())
    return _derived(call, 0)


@FUNCTIONS.add(_CASTS, 2)
def _cast(call: Call) -> Value:
    call.run.note(Prepared())
    return _tensor_of[call.arguments[1],]


_LAUNCHERS: dict[str, Core] = {
    "ADD_TO_LAUNCHER_LIST_AICORE": "ai_core",
    "ADD_TO_LAUNCHER_LIST_AICPU": "ai_cpu",
}
_LOGGING = re.compile(r"(D_)?OPS?_LOG[A-Z_]*|L[02]_DFX\w*|OP_TYPE_REGISTER|DEPRECATED_API\w+")
_ERROR_LOGGING = re.compile(r"(D_)?OPS?_LOGE(_[A-Z_]+)?")
_FREE_NAMES = re.compile(
    r"FORMAT_\w+|U?INT\d*_M(AX|IN)|(FLT|DBL|U?L?LONG|SIZE)_[A-Z]+|M_[A-Z0-9_]+|NAN|INFINITY"
    r"|MAX_DIM_NUM|npos|nothrow|ignore|__\w+__|ACL_FORMAT_\w+|OP_EXEC_MODE_\w+|ACL_OPT_\w+|SYS_OPT_\w+|kOn[A-Z]\w+"
)
_FREE_CALLS = ("aclrt", "rt", "aclGet")  # they read settings, shapes and formats
_ZEROS = [
    "ACLNN_SUCCESS",
    "ACL_SUCCESS",
    "ACL_ERROR_NONE",
    "RT_ERROR_NONE",
    "GRAPH_SUCCESS",
    "OK",
    "EOK",
    "NULL",
]


class Opbase(Library):
    headers = ("opdev/", "aclnn/", "acl/", "aclnn_kernels/common/")
    prelude = PRELUDE
    tracked_types = frozenset(
        {"aclTensor", "aclScalar", "aclTensorList", "DataType", "aclDataType"}
    )
    effectful = frozenset(f"{_COPIES} {_CASTS} SetDataType aclGetDataType".split())
    functions = FUNCTIONS
    methods = METHODS

    def constant(self, names: Names) -> Value | None:
        name = names[-1].replace("ASCEND910_95", "ASCEND950")
        if symbol := SYMBOLS.get(re.sub("^ACL_(DT_)?", "DT_", name)):
            return constant(symbol)
        if name in _SOC_VERSIONS:
            return constant(_SOC_VERSIONS.index(name))
        if arch := re.fullmatch(r"DAV_(\d+)", name):
            return constant(int(arch[1]))
        if name in _ZEROS:
            return FALSE
        if self.is_error_code(name):
            return TRUE  # which error it is never matters
        return FREE if _FREE_NAMES.fullmatch(name) else None

    def owns_macro(self, name: str) -> bool:
        return name in _LAUNCHERS or bool(_LOGGING.fullmatch(name))

    def special_form(self, name: str, arguments: list[Node], place: Place) -> Expression | None:
        if name.startswith("ADD_TO_LAUNCHER_LIST_") and arguments:
            kernel = text(arguments[0])

            def launch(run: Run) -> Value:
                _launch(run, kernel, _LAUNCHERS.get(name), place)
                return FALSE

            return launch
        return fixed(FALSE) if name == "INFER_SHAPE" or _LOGGING.fullmatch(name) else None

    def error_label(self, name: str, arguments: list[Node]) -> str | None:
        if name == "OP_LOGE_FOR_TENSOR" and arguments:
            return text(arguments[0]).strip('"')
        return "" if _ERROR_LOGGING.fullmatch(name) else None

    def is_error_code(self, name: str) -> bool:
        return name.startswith(("ACLNN_ERR_", "ACL_ERROR_")) and name not in _ZEROS

    def converted(self, target: Type, value: Value) -> Value:
        return _as_dtype[value,] if target.name.endswith("DataType") else value

    def is_placeholder(self, function: Function) -> bool:
        body = function.node.children[-1].named_children
        is_trivial = len(body) == 1 and b"(" not in (body[0].text or b"")
        return is_trivial and _is_wrapper(function)

    def entering(self, run: Run, function: Function) -> None:
        if _is_wrapper(function):
            run.note(CheckPassed())

    def leaving(self, run: Run, function: Function, result: Value) -> None:
        if _is_wrapper(function):
            first = project(result, lambda a: entry(constant(a), FALSE) if a else FALSE)
            succeeds = (
                when_false[result,] if function.result.name == "aclnnStatus" else when_true[first,]
            )
            run.events.append(Event(both[run.reach, never[succeeds,]], WrapperRefused()))

    def unresolved(self, call: Call) -> Value:
        if call.names[-1].startswith(_FREE_CALLS):
            return FREE
        if not any(_has(each, Executor) for each in call.arguments):
            return super().unresolved(call)
        if call.names[0] != "l0op":
            _launch_unknown(call.run)
            return super().unresolved(call)
        _launch(call.run, call.names[-1], None, call.place)
        return _unknown_tensor(call)


def _is_wrapper(function: Function) -> bool:
    return "l0op" in function.scope and "aclOpExecutor" in function.parameter_types


def _launch_unknown(run: Run) -> None:
    run.cells[SLOWEST] = _slower[run.cells.get(SLOWEST, FALSE), constant(CORE_RANKS[None])]
