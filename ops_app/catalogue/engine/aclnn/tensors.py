"""CANN's tensors, executor and dtype functions.

Dtypes are tracked. Shapes, formats and attributes are free, and no tensor is empty.
"""

from collections.abc import Callable
from typing import NamedTuple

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
from cpp_eval.symbolic.containers import contains, size
from cpp_eval.symbolic.diagrams import NOTHING, Atom, Operation, Value, constant
from cpp_eval.symbolic.library import Builtins, Call
from cpp_eval.symbolic.logic import lifted, project, select
from dashboard.dtypes import DTYPES
from ops_app.catalogue.engine.aclnn import promotion

SYMBOLS = {name: Symbol("DataType", name, number) for name, number in DTYPES.items()}
_BY_NUMBER = {symbol.number: symbol for symbol in SYMBOLS.values()}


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
as_dtype = lifted(lambda atom: _BY_NUMBER.get(atom, atom))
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


@METHODS.add("Size", 1)
def _size(call: Call) -> Value:
    is_tensor = any(isinstance(atom, Tensor) for atom in call.arguments[0].atoms)
    return POSITIVE if is_tensor else size(call.arguments[0])


_tensor_of = lifted(lambda dtype: Tensor(_BY_NUMBER.get(dtype, dtype)))


def _dtypes_or(tensors: Value, unknown: Value) -> Value:
    def of(atom: Atom) -> Value:
        return constant(atom.dtype) if isinstance(atom, Tensor) else unknown if atom else NOTHING

    return project(tensors, of)


_dtype_of = Operation(_dtypes_or)


@METHODS.add("GetDataType", 1)
def _dtype(call: Call) -> Value:
    tensor, unknown = call.arguments[0], NOTHING  # without a place, results are shared more widely
    if not all(isinstance(atom, Tensor) or atom == 0 for atom in tensor.atoms):
        unknown = constant(Unknown("GetDataType", call.place))
    return _dtype_of[tensor, unknown]


@FUNCTIONS.add("aclGetDataType", 2)
def _write_dtype(call: Call) -> Value:
    call.run.store(call.arguments[1], _dtype(call))
    return FALSE


def _derived(call: Call, index: int) -> Value:
    """A new tensor with the dtype of an argument."""
    return _tensor_of[_dtype(call._replace(arguments=call.arguments[index:])),]


def holds(value: Value, kind: type) -> bool:
    return any(isinstance(atom, kind) for atom in value.atoms)


def unknown_tensor(call: Call) -> Value:
    return constant(Tensor(Unknown(call.names[-1], call.place)))


@METHODS.add("AllocTensor AllocHostTensor ConvertToTensor", 2)
def _new_tensor(call: Call) -> Value:
    dtypes = [each for each in call.arguments[1:] if holds(each, Symbol)]
    return _tensor_of[dtypes[0],] if dtypes else unknown_tensor(call)


METHODS.add("CreateView", 2)(lambda call: _derived(call, 1))
METHODS.add("AllocScalar")(lambda c: constant(Tensor(Unknown("AllocScalar", c.place), "aclScalar")))


@METHODS.add("AllocTensorList", 2)
def _new_list(call: Call) -> Value:
    def of(atom: Atom) -> Value:
        if isinstance(atom, (Items, Several)):
            return constant(atom)
        return constant(Several(constant(atom) if isinstance(atom, Tensor) else unknown, POSITIVE))

    unknown = unknown_tensor(call)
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
COPIES = """Contiguous ViewCopy Reshape ReFormat TransData TransDataSpecial Transpose SqueezeNd
    UnsqueezeNd CopyToNpu CopyToNpuSync CopyNpuToNpu"""
CASTS = "Cast CastOnlyForConvBackward"


@FUNCTIONS.add(COPIES, 1)
def _copy(call: Call) -> Value:
    call.run.note(Prepared())
    return _derived(call, 0)


@FUNCTIONS.add(CASTS, 2)
def _cast(call: Call) -> Value:
    call.run.note(Prepared())
    return _tensor_of[call.arguments[1],]
