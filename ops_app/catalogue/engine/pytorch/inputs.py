"""A call as a trace records it, in a form that does not depend on the trace's format."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from dashboard.dtypes import find_dtype

UNKNOWN_SIZE = -1  # in a shape of which only the rank is known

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


class Input(msgspec.Struct, frozen=True):
    """One argument. "blank" is None, or a value that profilers do not record, such as a string."""

    kind: Literal["tensor", "tensors", "scalar", "list", "blank"]
    dtype: str | None = None  # as `dashboard.dtypes` names it
    shape: tuple[int, ...] | None = None
    value: bool | int | float | str | tuple[int, ...] | None = None
    is_number: bool = False  # a Python number, which PyTorch passes as a tensor on the host


class TracedCall(msgspec.Struct, frozen=True):
    """Any span of a trace. Those that are no operators, such as Python frames, are looked into."""

    name: str
    inputs: tuple[Input, ...] | None = None  # None in a trace made without record_shapes
    children: "Sequence[TracedCall]" = ()
    key: int = 0  # for the caller, to find the event again


def recorded_inputs(
    types: Sequence[str], dims: Sequence[object] = (), values: Sequence[str] = ()
) -> tuple[Input, ...]:
    """From a profiler event's "Input type", "Input Dims" and "Concrete Inputs"."""
    return tuple(
        recorded_input(
            kind.strip(),
            dims[index] if index < len(dims) else None,
            values[index] if index < len(values) else "",
        )
        for index, kind in enumerate(types)
    )


def recorded_input(kind: str, dims: object, value: str) -> Input:
    if kind in ("", "None"):
        return Input("blank")
    if kind == "TensorList":
        return Input("tensors")
    if kind == "Scalar":
        return Input("scalar", value=parse_value(value))
    if kind in ("ScalarList", "GenericList"):
        return Input("list", value=parse_value(value))
    is_shape = isinstance(dims, list | tuple) and all(isinstance(each, int) for each in dims)
    return Input("tensor", _dtype_of_cpp_type(kind), tuple(dims) if is_shape else None)  # type: ignore[arg-type]


def _dtype_of_cpp_type(spelling: str) -> str | None:
    words = spelling.replace("c10::", "").lower().split()
    bare = [word for word in words if word not in ("signed", "unsigned")]
    name = "".join(bare).removesuffix("int") or "int"
    dtype = find_dtype(_CPP_TYPES.get(name, name))
    return dtype.replace("DT_", "DT_U") if dtype and "unsigned" in words else dtype


def parse_value(text: str) -> bool | int | float | tuple[int, ...] | None:
    if text in ("True", "False"):
        return text == "True"
    with suppress(ValueError):
        if text.startswith("["):
            return tuple(int(each) for each in text.strip("[]").split(",") if each.strip())
        return int(text) if text.lstrip("-").isdigit() else float(text)
    return None
