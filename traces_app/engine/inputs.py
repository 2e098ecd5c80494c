"""A call's arguments, in one form for every kind of trace."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Literal

import msgspec

from dashboard.dtypes import find_dtype

# c10::ScalarType, by its number: the enumerator, and the dtype.
SCALAR_TYPES = {
    0: ("Byte", "DT_UINT8"),
    1: ("Char", "DT_INT8"),
    2: ("Short", "DT_INT16"),
    3: ("Int", "DT_INT32"),
    4: ("Long", "DT_INT64"),
    5: ("Half", "DT_FLOAT16"),
    6: ("Float", "DT_FLOAT"),
    7: ("Double", "DT_DOUBLE"),
    8: ("ComplexHalf", "DT_COMPLEX32"),
    9: ("ComplexFloat", "DT_COMPLEX64"),
    10: ("ComplexDouble", "DT_COMPLEX128"),
    11: ("Bool", "DT_BOOL"),
    12: ("QInt8", "DT_QINT8"),
    13: ("QUInt8", "DT_QUINT8"),
    14: ("QInt32", "DT_QINT32"),
    15: ("BFloat16", "DT_BF16"),
    23: ("Float8_e5m2", "DT_FLOAT8_E5M2"),
    24: ("Float8_e4m3fn", "DT_FLOAT8_E4M3FN"),
    27: ("UInt16", "DT_UINT16"),
    28: ("UInt32", "DT_UINT32"),
    29: ("UInt64", "DT_UINT64"),
}
SCALAR_TYPE_NUMBERS = {dtype: number for number, (_, dtype) in SCALAR_TYPES.items()}
# The profiler names a dtype by its C++ type, as the compiler of that build spells it.
_CPP_TYPES = {
    "char": "int8",
    "short": "int16",
    "int": "int32",
    "longlong": "int64",
    "__int64": "int64",
    "complex<half>": "complex32",
    "complex<float>": "complex64",
    "complex<double>": "complex128",
}
INT64 = range(-(2**63), 2**63)

Shape = tuple[int, ...]
Value = bool | int | float | str | tuple[bool | int | float, ...] | None


class Input(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One argument. "blank" is None, or a value that profilers do not record, such as a string."""

    kind: Literal["tensor", "tensors", "scalar", "list", "blank"]
    dtype: str | None = None  # as `dashboard.dtypes` names it
    shape: Shape | None = None
    value: Value = None
    is_number: bool = False  # a Python number, which PyTorch passes as a tensor on the host
    items: "tuple[Input, ...]" = ()  # the tensors of a list
    strides: Shape | None = None
    # Only a recording has the rest.
    name: str = ""  # in the operator's schema
    device: str = ""  # its type, such as "cpu" or "npu"
    requires_grad: bool = False
    role: Literal["", "parameter", "buffer"] = ""


def recorded_inputs(
    types: Sequence[str],
    dims: Sequence[object] = (),
    values: Sequence[str] = (),
    strides: Sequence[object] = (),
) -> tuple[Input, ...]:
    """From an event's "Input type", "Input Dims", "Concrete Inputs" and "Input Strides"."""
    columns = list(zip_longest(types, dims, values, strides))[: len(types)]
    return tuple(_input(*column) for column in columns)


def ascend_inputs(types: str, dims: str) -> tuple[Input, ...]:
    """The Ascend profiler writes each list as a text, such as "32,1000;1000;".

    Some of its versions swap the two in a database. Only the types have letters.
    """
    if any(map(str.isalpha, dims)):
        types, dims = dims, types
    shapes = [parse_value(f"[{text.strip()}]") for text in dims.split(";")]
    return recorded_inputs(types.split(";"), shapes)


def parse_value(text: str) -> bool | int | float | tuple[int, ...] | None:
    if text in ("True", "False"):
        return text == "True"
    with suppress(ValueError):
        if text.startswith("["):
            return _shape([int(each) for each in text.strip("[]").split(",") if each.strip()])
        return int(text) if text.lstrip("-").isdigit() and int(text) in INT64 else float(text)
    return None


def _input(kind: str, dims: object, value: str | None, strides: object) -> Input:
    kind = kind.strip()
    if kind in ("", "None"):
        return Input("blank")
    if kind == "TensorList":
        shapes = map(_shape, dims) if isinstance(dims, list | tuple) else ()
        items = tuple(Input("tensor", shape=shape) for shape in shapes if shape is not None)
        return Input("tensors", items=items)
    if kind == "Scalar":
        return Input("scalar", value=parse_value(value or ""))
    if kind in ("ScalarList", "GenericList"):
        return Input("list", value=parse_value(value or ""))
    return Input("tensor", _dtype_of_cpp_type(kind), _shape(dims), strides=_shape(strides))


def _shape(dims: object) -> Shape | None:
    if isinstance(dims, list | tuple) and all(type(each) is int and each in INT64 for each in dims):
        return tuple(dims)
    return None


def _dtype_of_cpp_type(spelling: str) -> str | None:
    words = spelling.replace("c10::", "").lower().split()
    bare = [word for word in words if word not in ("signed", "unsigned")]
    name = "".join(bare).removesuffix("int") or "int"
    dtype = find_dtype(_CPP_TYPES.get(name, name))
    return dtype.replace("DT_", "DT_U") if dtype and "unsigned" in words else dtype
