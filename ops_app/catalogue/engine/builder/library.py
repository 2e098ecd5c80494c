"""The enumerations and macros of CANN's headers, and what all builder classes share."""

from copy import deepcopy
from typing import NamedTuple, Self

from cpp_eval.errors import CppError
from cpp_eval.host import IGNORED, HostObject, Library
from cpp_eval.machine import Machine
from cpp_eval.scalars import UINT, EnumType
from cpp_eval.stdlib.strings import STD_STRING, STRING
from cpp_eval.values import AUTO, Type
from dashboard.dtypes import DTYPES
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.enums import FORMATS
from ops_app.catalogue.engine.values import FlawCode

_CANN_HEADERS = (
    *("register/", "graph/", "exe_graph/", "acl/", "aclnn/", "opdev/", "log/log.h", "securec.h"),
    *("tiling/platform/", "tiling/tiling_api.h", "platform/platform_", "op_def_registry.h"),
    *("op_common/", "ascendc/host_api/", "atvoss/", "kernel_tiling/", "platform/soc_spec.h"),
    *("base/err_msg.h", "log/error_code.h", "error_manager/"),
    *("util/math_util.h", "util/platform_util.h", "util/shape_util.h"),
)
_MACROS = """
#define OP_ADD(type, ...) static int g_##type##_added = ::opatlas::add(#type, type)
#define REGISTER_OP_AICORE_CONFIG(type, soc, make) \
    static int g_##type##_##soc##_config = ::opatlas::add_config(#type, #soc, make)
#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"
#define BEGIN_TILING_DATA_DEF(name) struct name {
#define TILING_DATA_FIELD_DEF(...)
#define TILING_DATA_FIELD_DEF_ARR(...)
#define TILING_DATA_FIELD_DEF_STRUCT(...)
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(...)
#define REGISTER_TILING_TEMPLATE(...)
#define REGISTER_OPS_TILING_TEMPLATE(...)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#define IMPL_OP(type) static auto g_##type##_impl = ::opatlas::ignored
#define OP_LOGD(...)
#define OP_LOGI(...)
#define OP_LOGW(...)
#define OP_LOGE(...)
#define REG_OP(type) static const auto g_##type##_proto = ::opatlas::ignored
#define OP_END_FACTORY_REG(type) end();
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
"""

CANN = Library(_CANN_HEADERS, _MACROS)


def _enum(name: str, enumerators: str, is_scoped: bool = True) -> EnumType:
    numbers = {label: number for number, label in enumerate(enumerators.split())}
    return CANN.enum(f"ops::{name}", numbers, is_scoped)


DTYPE = CANN.enum("ge::DataType", DTYPES, is_scoped=False)
FORMAT = CANN.enum("ge::Format", {f"FORMAT_{k}": v for k, v in FORMATS.items()}, is_scoped=False)
OPTION = _enum("Option", "IGNORE OPTIONAL REQUIRED DYNAMIC VIRTUAL", is_scoped=False)
FOLLOW_TYPE = _enum("FollowType", "ALL DTYPE FORMAT SHAPE")
DEPEND_SCOPE = _enum("DependScope", "ALL TILING")
FORMAT_CHECK = _enum("FormatCheckOption", "DEFAULT STRICT MAX")
SERVER_TYPE = _enum("HcclServerType", "AICPU AICORE CCU MAX")
SECTION = _enum("CommentSection", "CATEGORY BRIEF CONSTRAINTS RESTRICTIONS SEE THIRDPARTYFWKCOMPAT")
SCALAR_TYPE = _enum(
    "ScalarType", "UINT64 INT64 UINT32 INT32 UINT16 INT16 UINT8 INT8 FLOAT32 FLOAT16"
)
CANN.add("ge::AscendString", STD_STRING)
CANN.add("ge::graphStatus", UINT)
CANN.add("ge::GRAPH_SUCCESS", UINT.cast(0))
CANN.add("ge::GRAPH_FAILED", UINT.cast(-1))
CANN.add("opatlas::ignored optiling::OpCheckFuncHelper", IGNORED)


class InitialValue(HostObject):
    """A `ScalarVar`, the initial value of an output. It does not affect the columns."""


CANN.host_class("ops::ScalarVar", InitialValue).constructor(
    lambda *_: InitialValue(), SCALAR_TYPE, AUTO
)


class Registration(NamedTuple):
    name: str
    operator_class: Type
    line: int | None


class RegisteredConfig(NamedTuple):
    operator: str
    soc: str
    make: object
    line: int | None


class Remark(NamedTuple):
    """A `Flaw`, before its operator's name is known."""

    code: FlawCode
    message: Phrase
    line: int | None


def no_operator_class(name: str) -> CppError:
    return CppError(say("{name} is not a class that derives from OpDef", name=name))


@CANN.function("opatlas::add", STRING, AUTO)
def _add(run: Machine, name: str, operator_class: object) -> int:
    if not isinstance(operator_class, Type):
        raise no_operator_class(name)
    run.emitted.append(Registration(name, operator_class, run.line()))
    return 0


@CANN.function("opatlas::add_config", STRING, STRING, AUTO)
def _add_config(run: Machine, operator: str, soc: str, make: object) -> int:
    run.emitted.append(RegisteredConfig(operator, soc, make, run.line()))
    return 0


class Builder(HostObject):
    """Its methods return the object itself, as a reference, so `=` must work in place."""

    def copy(self, run: Machine) -> Self:
        run.spend(1000)
        return deepcopy(self)

    def assigned(self, run: Machine, new: Self) -> Self:
        vars(self).update(vars(new))
        return self
