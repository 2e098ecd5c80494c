"""The functions of ATen and torch_npu whose meaning the reader knows without their source.

It also fixes the ordinary case that every answer is for: a CANN that has each API, jit_compile
off, float32 as the default dtype, and dense, non-empty tensors in a base format on one device.
"""

import re
from collections.abc import Callable, Sequence

from ops_app.catalogue.engine.pytorch.terms import (
    ABSENT,
    CHIP,
    Term,
    apply,
    constant,
    negation,
    usually,
)
from traces_app.engine.inputs import SCALAR_TYPES

CPU, NPU = constant("cpu"), constant("npu")
NO_CAPTURE = constant("no graph capture")

_DTYPE_NAMES = dict(SCALAR_TYPES.values()) | {
    "Float16": "DT_FLOAT16",
    "Float32": "DT_FLOAT",
    "Float64": "DT_DOUBLE",
    **{f"Int{bits}": f"DT_INT{bits}" for bits in (8, 16, 32, 64)},
    "UInt8": "DT_UINT8",
}
_ACL_DTYPE = re.compile(r"ACL_((?:U?INT|FLOAT|HIFLOAT|COMPLEX)\w*|BF16|BOOL|DOUBLE)")
_SOC_FAMILIES = {
    r"Ascend910B\d.*": "ascend910b",
    r"Ascend910_93.*": "ascend910_93",
    r"Ascend(950|910_95).*": "ascend950",
    r"Ascend910(Pro|Premium)?[AB]": "ascend910",  # Ascend910B, with no number, is a part of 910
    r"Ascend310P.*": "ascend310p",
    r"Ascend310B.*": "ascend310b",
}
_ALWAYS = re.compile(
    r"check_aclnn_kernel_available|is_gte_cann_version\w*|IsGteCANNVersion|CheckJitDisable"
    r"|IsOpInputBaseFormat|IsBaseFormatType|can_use_fast_route|CheckForbidInternalFormat"
)
_NEVER = re.compile(
    r"is_\w*nz_format|is_sparse\w*|is_quantized|is_nested|is_conj|is_neg|_is_zerotensor|has_names"
    r"|is_meta|has_all|is_mkldnn|CheckCompatibleImpl|is_compatible_impl_enabled|deterministicAlgorithms"
)
_ALLOCATES = re.compile(
    r"[aA]pply_?[tT]ensor\w*|(new_|unsafe_)?empty(_like|_strided|_with_format)?"
)

# By name, as a method or a function: the operation on the first operand.
_UNARY = {
    **dict.fromkeys(("scalar_type", "dtype", "options", "typeMetaToScalarType"), "dtype"),
    **dict.fromkeys(("convert_to_acl_data_type", "convert_to_scalar_type"), "dtype"),
    **dict.fromkeys(("GetAclDataType", "scalarTypeToTypeMeta"), "dtype"),
    **dict.fromkeys(("has_value", "defined"), "given"),
    **dict.fromkeys(("dim", "ndimension"), "dim"),
    **dict.fromkeys(("numel", "sym_numel"), "numel"),
    **dict.fromkeys(("IsCPUScalar", "is_scalar_wrapped_to_tensor"), "is_cpu_scalar"),
    **dict.fromkeys(("isFloatingType", "is_floating_point", "isFloatingPoint"), "is_floating"),
    **dict.fromkeys(("isComplexType", "is_complex", "isComplex"), "is_complex"),
    **dict.fromkeys(("toFloat", "toDouble", "toInt", "toLong", "toBool"), "number"),
    **dict.fromkeys(("front", "back"), "member"),
    "copy_tensor_host_to_device": "device",
    **dict.fromkeys(("sizes", "sym_sizes"), "sizes"),
    "has_dtype": "given",
    "is_npu": "is_npu",
    "item": "item",
    "cpu": "host",
}
# They give their first operand, or a tensor of its dtype and shape.
_SAME = frozenset(
    [
        "value",
        "get",
        "vec",
        "materialize",
        "expect_int",
        "guard_int",
        "contiguous",
        "format_contiguous",
        "detach",
        "borrow_from_optional_tensor",
        "move",
        "C10_LIKELY",
        "C10_UNLIKELY",
        "make_optional",
        "npu_format_cast",
        "asIntArrayRefUnchecked",
        "C10_AS_INTARRAYREF_SLOW",
        "begin",
        "data",
        "resolve_conj",
        "resolve_neg",
        "resize_",
        "merge_memory_format",
    ]
)


def named_constant(name: str) -> Term | None:
    """`at::kHalf`, `at::ScalarType::Long`, `c10::nullopt` or `SocVersion::Ascend910B1`."""
    scope, _, last = name.rpartition("::")
    bare = last if scope.endswith("ScalarType") else last[1:] if last.startswith("k") else ""
    if bare in _DTYPE_NAMES:
        return constant(_DTYPE_NAMES[bare])
    if acl := _ACL_DTYPE.fullmatch(last):
        return constant(f"DT_{acl[1]}")
    if scope.endswith("SocVersion"):
        families = (soc for pattern, soc in _SOC_FAMILIES.items() if re.fullmatch(pattern, last))
        return Term("soc", next(families, last))
    if name.endswith("CaptureStatus::None"):
        return NO_CAPTURE
    return {"nullopt": ABSENT, "kCPU": CPU, "CPU": CPU}.get(last)


def known_call(
    name: str, operands: Sequence[Term], kind_of: Callable[[Term], str], is_method: bool
) -> Term | None:
    """A method's object is its first operand."""
    if (holds := _ALWAYS.fullmatch(name)) or _NEVER.fullmatch(name):
        return usually(name, bool(holds))
    if not operands:
        return _NULLARY.get(name)
    if is_method and (found := _known_method(name, operands, kind_of(operands[0]))):
        return found
    if name in _UNARY:
        return apply(_UNARY[name], operands[0])
    if name in _SAME:
        return operands[0]
    if _ALLOCATES.fullmatch(name):
        return allocation(operands, kind_of)
    return _known_function(name, operands, kind_of)


def allocation(operands: Sequence[Term], kind_of: Callable[[Term], str]) -> Term:
    """A new tensor has the dtype of the options that are given, or else of the first tensor."""
    options = [each for each in operands if kind_of(each) == "dtype"]
    tensors = [apply("dtype", each) for each in operands if kind_of(each) == "tensor"]
    # An operand after the tensor and its size may be options that were not understood.
    doubtful = operands[-1].op == "unknown" and "option" in str(operands[-1].value).lower()
    if options and tensors:
        return apply("new", apply("or_else", options[0], tensors[0]))
    return apply("new", next(iter(options or ([] if doubtful else tensors)), operands[-1]))


def _known_method(name: str, operands: Sequence[Term], kind: str) -> Term | None:
    subject, *rest = operands
    if name == "dtype" and rest:
        return apply("dtype", rest[0])
    if kind == "dtype" and name in ("device", "layout", "memory_format", "pinned_memory"):
        return subject if rest else NPU if name == "device" else None
    if name == "device" and not rest:
        return apply("place", subject)
    if subject.op == "place" and name in ("type", "index"):
        return subject
    if name == "merge_in" and rest:
        return apply("or_else", apply("dtype", rest[0]), subject)
    if name == "value_or" and rest:
        return apply("or_else", subject, rest[0])
    if name == "empty":
        return apply("is_empty", subject)
    if name in ("size", "sym_size"):
        return apply("size", subject, rest[0]) if rest else apply("length", subject)
    if name == "is_cpu":
        return negation(apply("is_npu", subject))
    return None


def _known_function(
    name: str, operands: Sequence[Term], kind_of: Callable[[Term], str]
) -> Term | None:
    match name:
        case "device_or_default":
            return NPU
        case "isIntegralType" | "isIntegral" | "has_integral_tensor":
            return apply("is_integral", *operands)
        case "result_type":
            return apply("result_type", *operands)
        case "promoteTypes" | "promote_types":
            return apply("promote", *operands)
        case "copy_scalar_to_device" | "scalar_to_tensor" if len(operands) > 1:
            return allocation(operands[1:], kind_of)
        case "value_or_else":
            return operands[0]
        case "TensorOptions":
            return apply("dtype", operands[0])
        case "TensorList":
            return apply("list", operands[0])
    return None


_NULLARY = {
    "GetSocVersion": CHIP,
    "IsAclnnOnly": apply(">=", CHIP, Term("soc", "ascend950")),
    "IsBF16Supported": apply(">=", CHIP, Term("soc", "ascend910b")),
    "Tensor": ABSENT,
    "TensorOptions": apply("dtype", ABSENT),
    "currentStreamCaptureStatusMayInitCtx": NO_CAPTURE,
}
