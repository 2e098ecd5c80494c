"""The value of a term for one call. None stands for unknown, and spreads as in SQL."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from msgspec.structs import replace

from cpp_eval.operator_tables import COMPARISONS
from dashboard.dtypes import dtypes_named
from ops_app.catalogue.engine.aclnn import promotion
from ops_app.catalogue.engine.pytorch.inputs import UNKNOWN_SIZE
from ops_app.catalogue.engine.pytorch.terms import Term
from traces_app.engine.inputs import SCALAR_TYPES, Input

BLANK = Input("blank")
# The families in the order of c10_npu::SocVersion, which the source compares with < and >=.
SOC_ORDER = ("ascend910", "ascend310p", "ascend910b", "ascend310b", "ascend910_93", "ascend950")

# PyTorch and CANN promote these alike. For the rest, the result is left unknown.
_PROMOTABLE = dtypes_named("BOOL UINT8 INT8 INT16 INT32 INT64 FLOAT16 BF16 FLOAT DOUBLE")
_NUMBER_DTYPES = {bool: "DT_BOOL", int: "DT_INT64", float: "DT_DOUBLE"}


class Setting(NamedTuple):
    arguments: Mapping[str, Any]
    chip: str | None = None
    version: str | None = None
    is_ordinary: bool = True  # whether the assumptions that `library` lists hold


def evaluate(term: Term, setting: Setting) -> Any:
    match term.op:
        case "constant":
            return term.value
        case "argument":
            return setting.arguments.get(str(term.value))
        case "usually":
            return term.operands[0].value if setting.is_ordinary else None
        case "is_npu" if not setting.arguments:
            return None  # no call is at hand, so any argument may be a Python number
        case "absent":
            return BLANK
        case "chip" | "soc":
            chip = term.value or setting.chip
            return SOC_ORDER.index(chip) if chip in SOC_ORDER else None
        case "torch":
            return setting.version and version_number(setting.version)
    values = [evaluate(operand, setting) for operand in term.operands]
    if term.op in _TOLERANT:
        return _TOLERANT[term.op](*values)
    if term.op not in _STRICT or None in values:
        return None
    try:
        return _STRICT[term.op](*values)
    except (TypeError, AttributeError, LookupError, ArithmeticError, ValueError):
        return None  # the reader has no types, so an operand may not be what it seemed


def version_number(version: str) -> int:
    major, minor = version.split(".")[:2]
    return int(major) * 100 + int(minor)


def truth(value: Any) -> bool | None:
    if isinstance(value, Input):
        return value != BLANK
    return None if value is None else bool(value)


def dtype_of(value: Any) -> str | None:
    """Of a tensor, a list of them or a number; or the dtype that a value names."""
    if isinstance(value, Input):
        return value.dtype or _NUMBER_DTYPES.get(type(value.value))
    return value if isinstance(value, str) and value.startswith("DT_") else None


def promote(first: str | None, second: str | None) -> str | None:
    if first == second:
        return first
    if first and second and first in _PROMOTABLE and second in _PROMOTABLE:
        return promotion.promote(first, second)
    return None


def result_type(*operands: Any) -> str | None:
    """torch.result_type: a 0-d tensor or a number counts only if it is a higher kind of number."""
    by_rank: dict[int, list[str]] = {}
    for operand in operands:
        if not isinstance(operand, Input) or not (dtype := dtype_of(operand)):
            return None
        is_number = operand.is_number or operand.kind == "scalar"
        dtype = "DT_FLOAT" if is_number and dtype == "DT_DOUBLE" else dtype
        by_rank.setdefault(2 if is_number else int(operand.shape == ()), []).append(dtype)
    result, *lesser = (reduce(promote, by_rank[rank]) for rank in sorted(by_rank))  # type: ignore[arg-type]
    for dtype in lesser:
        if result is None or dtype is None:
            return None
        if _category(dtype) > _category(result):
            result = promote(result, dtype)  # type: ignore[assignment]
    return result


def _category(dtype: str) -> int:
    return 3 if "COMPLEX" in dtype else 2 if _is_floating(dtype) else int(dtype != "DT_BOOL")


def _is_floating(dtype: str) -> bool:
    return "FLOAT" in dtype or dtype in promotion.FLOATING


def _choose(condition: Any, then: Any, otherwise: Any) -> Any:
    if (holds := truth(condition)) is not None:
        return then if holds else otherwise
    if then == otherwise:
        return then
    if isinstance(then, Input) and isinstance(otherwise, Input) and then.kind == otherwise.kind:
        return Input(then.kind, then.dtype if then.dtype == otherwise.dtype else None)
    return None


def _all(*values: Any) -> bool | None:
    truths = [truth(value) for value in values]
    return False if False in truths else None if None in truths else True


def _any(*values: Any) -> bool | None:
    truths = [truth(value) for value in values]
    return True if True in truths else None if None in truths else False


def _is_npu(value: Any) -> bool:
    """Of a tensor or a device. Only Python numbers are taken to be on the host."""
    return value != BLANK and not value.is_number if isinstance(value, Input) else value != "cpu"


def _cast(tensor: Any, dtype: Any) -> Input:
    return replace(tensor if isinstance(tensor, Input) else Input("tensor"), dtype=dtype_of(dtype))


def _plain(value: Any) -> Any:
    """A scalar argument's number. Any other value is unchanged."""
    return value.value if isinstance(value, Input) and value.kind == "scalar" else value


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool | None]:
    def compared(left: Any, right: Any) -> bool | None:
        left, right = _plain(left), _plain(right)
        if BLANK in (left, right):
            return None if None in (left, right) else compare(left == right, True)
        if isinstance(left, str) != isinstance(right, str) or Input in (type(left), type(right)):
            return None
        return None if left is None or right is None else compare(left, right)

    return compared


def _of_dtype(test: Callable[..., bool]) -> Callable[..., bool | None]:
    return lambda value, *rest: test(dtype, *rest) if (dtype := dtype_of(value)) else None


def _as_dtype(value: Any) -> Any:
    """torch_npu passes some dtypes as the number of their ScalarType."""
    if value == BLANK:
        return BLANK
    return (
        SCALAR_TYPES[value][1] if type(value) is int and value in SCALAR_TYPES else dtype_of(value)
    )


def _sizes(tensor: Input) -> tuple[int, ...] | None:
    return None if tensor.shape is None or UNKNOWN_SIZE in tensor.shape else tensor.shape


def _size(tensor: Input, axis: int) -> int | None:
    return None if (sizes := _sizes(tensor)) is None else sizes[axis]


def _numel(tensor: Input) -> int | None:
    return None if (sizes := _sizes(tensor)) is None else math.prod(sizes)


def _length(value: Input) -> int | None:
    return len(value.value) if isinstance(value.value, tuple) else None


def _is_empty(value: Input) -> bool | None:
    """Tensors are taken to hold something unless their shape says otherwise."""
    if value.kind in ("tensor", "tensors"):
        return 0 in (value.shape or ())
    return None if value.value is None else not value.value


_TOLERANT: dict[str, Callable[..., Any]] = {
    "?": _choose,
    "&&": _all,
    "||": _any,
    "cast": _cast,
    "reinterpret": _cast,
    "is_npu": _is_npu,
    "new": lambda dtype: Input("tensor", "DT_FLOAT" if dtype == BLANK else dtype_of(dtype)),
    "or_else": lambda value, default: default if value == BLANK else value,
    "result_type": result_type,
}
_STRICT: dict[str, Callable[..., Any]] = {
    "!": lambda value: not truth(value),
    **{sign: _comparison(compare) for sign, compare in COMPARISONS.items()},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / b) if type(a) is type(b) is int else a / b,
    "%": lambda a, b: int(math.fmod(a, b)),
    "dtype": _as_dtype,
    "promote": promote,
    "given": lambda value: value != BLANK,
    "view": lambda tensor: Input(tensor.kind, tensor.dtype, is_number=tensor.is_number),
    "member": lambda each: Input("tensor", each.dtype) if each.kind == "tensors" else None,
    "list": lambda tensor: Input("tensors", tensor.dtype) if "tensor" in tensor.kind else None,
    "host": lambda tensor: tensor,
    "tensor": lambda tensor: tensor if isinstance(tensor, Input) else None,
    "place": lambda tensor: "cpu" if tensor.is_number else "npu",
    "device": lambda tensor: replace(tensor, is_number=False),
    "item": lambda tensor: Input("scalar", tensor.dtype),
    "number": _plain,
    "scalar": lambda number: Input("scalar", value=number),
    "dim": lambda tensor: None if tensor.shape is None else len(tensor.shape),
    "size": _size,
    "sizes": lambda tensor: Input("list", value=_sizes(tensor)),
    "element": lambda numbers, index: numbers.value[index],
    "numel": _numel,
    "length": _length,
    "is_empty": _is_empty,
    "is_cpu_scalar": lambda tensor: tensor.is_number,
    "is_floating": _of_dtype(_is_floating),
    "is_complex": _of_dtype(lambda dtype: "COMPLEX" in dtype),
    "is_integral": _of_dtype(
        lambda dtype, with_bool=False: (
            dtype.startswith(("DT_INT", "DT_UINT")) or (dtype == "DT_BOOL" and bool(with_bool))
        )
    ),
}
