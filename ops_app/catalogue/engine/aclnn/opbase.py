"""Stands in for CANN's headers: the platform, names, logging, and the launching of kernels."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Items, Several, Unknown
from cpp_eval.symbolic.containers import entry
from cpp_eval.symbolic.declarations import Function, Names, Type
from cpp_eval.symbolic.diagrams import Value, constant, variable
from cpp_eval.symbolic.library import Call, Library
from cpp_eval.symbolic.logic import both, lifted, never, project, when_false, when_true
from cpp_eval.symbolic.run import RESULT, Event, Expression, Run
from cpp_eval.symbolic.scope import fixed
from cpp_eval.syntax import text
from ops_app.catalogue.engine.aclnn.macros import PRELUDE
from ops_app.catalogue.engine.aclnn.tensors import (
    CASTS,
    COPIES,
    FUNCTIONS,
    METHODS,
    SYMBOLS,
    Executor,
    as_dtype,
    holds,
    unknown_tensor,
)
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
METHODS.add("GetSocVersion")(lambda call: _SOC_VERSION)
METHODS.add("GetCurNpuArch")(lambda call: _NPU_ARCH)
METHODS.add("CheckSupport GetSocLongVersion")(lambda c: constant(Unknown(c.names[-1], c.place)))

# This cell holds the slowest kind of kernel that a path has launched so far.
SLOWEST = RESULT - 1
CORE_RANKS: dict[Core | None, int] = {"ai_core": 1, None: 2, "ai_cpu": 3}
_slower = lifted(max)


class CheckPassed(NamedTuple):
    """The API's own check has passed: it calls a kernel's wrapper, or launches a kernel."""


class WrapperRefused(NamedTuple):
    """A kernel's `l0op` wrapper returns a null pointer or an error."""


class Launched(NamedTuple):
    kernel: str
    core: Core | None
    place: Place
    chosen_at: Place | None
    first_input: Value


def _launch(run: Run, kernel: str, core: Core | None, place: Place, tensor: Value = FREE) -> None:
    run.note(CheckPassed())
    run.note(Launched(kernel, core, place, run.chosen_at if core else None, tensor))
    _note_core(run, core)


_LAUNCHERS: dict[str, Core] = {
    "ADD_TO_LAUNCHER_LIST_AICORE": "ai_core",
    "ADD_TO_LAUNCHER_LIST_AICPU": "ai_cpu",
}
_LOGGING = re.compile(r"(D_)?OPS?_LOG[A-Z_]*|L[02]_DFX\w*|OP_TYPE_REGISTER|DEPRECATED_API\w+")
_ERROR_LOGGING = re.compile(r"(D_)?OPS?_LOGE(_[A-Z_]+)?")
_FREE_NAMES = re.compile(
    r"FORMAT_\w+|U?INT\d*_M(AX|IN)|(FLT|DBL|U?L?LONG|SIZE)_[A-Z]+|M_[A-Z0-9_]+|NAN|INFINITY"
    r"|MAX_DIM_NUM|npos|nothrow|ignore|__\w+__|ACL_FORMAT_\w+|OP_EXEC_MODE_\w+|ACL_OPT_\w+|SYS_OPT_\w+|kOn[A-Z]\w+"
    r"|memory_order_\w+"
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
    effectful = frozenset(f"{COPIES} {CASTS} SetDataType aclGetDataType".split())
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

    def special_form(
        self,
        name: str,
        arguments: list[Node],
        place: Place,
        compile_operand: Callable[[Node], Expression],
    ) -> Expression | None:
        if name.startswith("ADD_TO_LAUNCHER_LIST_") and arguments:
            kernel = text(arguments[0])
            listed = (each for each in arguments if text(each).startswith("OP_INPUT"))
            inputs = [node for each in listed for node in each.children[-1].named_children]
            first = compile_operand(inputs[0]) if inputs else fixed(FREE)

            def launch(run: Run) -> Value:
                given = first(run)
                is_list = holds(given, Several) or holds(given, Items)
                tensor = entry(given, FREE) if is_list else given
                _launch(run, kernel, _LAUNCHERS.get(name), place, tensor)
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
        return as_dtype[value,] if target.name.endswith("DataType") else value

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
        if not any(holds(each, Executor) for each in call.arguments):
            return super().unresolved(call)
        if call.names[0] != "l0op":
            _note_core(call.run, None)  # with the executor, it may launch anything
            return super().unresolved(call)
        _launch(call.run, call.names[-1], None, call.place)
        return unknown_tensor(call)


def _is_wrapper(function: Function) -> bool:
    return "l0op" in function.scope and "aclOpExecutor" in function.parameter_types


def _note_core(run: Run, core: Core | None) -> None:
    run.cells[SLOWEST] = _slower[run.cells.get(SLOWEST, FALSE), constant(CORE_RANKS[core])]
