"""Runs one API's `GetWorkspaceSize` on every chip and every dtype at once."""

import sys

from cpp_eval.errors import BudgetError
from cpp_eval.limits import MAX_DIAGRAM_RESULTS
from cpp_eval.program import PYTHON_FRAMES
from cpp_eval.symbolic import statements  # noqa: F401 (registers the handlers)
from cpp_eval.symbolic.atoms import FALSE, FREE, POSITIVE, Several
from cpp_eval.symbolic.declarations import Function, Type
from cpp_eval.symbolic.diagrams import Operation, Value, constant, variable
from cpp_eval.symbolic.functions import Overload, call_function
from cpp_eval.symbolic.logic import never, when_false
from cpp_eval.symbolic.project import Project
from cpp_eval.symbolic.run import Failure, Run
from cpp_eval.symbolic.scope import Argument, Scope
from ops_app.catalogue.engine.aclnn.opbase import SLOWEST, CheckPassed
from ops_app.catalogue.engine.aclnn.summary import summarise
from ops_app.catalogue.engine.aclnn.tensors import EXECUTOR, SYMBOLS, Tensor
from ops_app.catalogue.engine.aclnn.values import TENSOR_DTYPES, Api, Kind, Parameter

ENTRY_SUFFIX = "GetWorkspaceSize"
_KINDS: dict[str, Kind] = {
    "aclTensor": "tensor",
    "aclTensorList": "tensor_list",
    "aclScalar": "scalar",
    "aclDataType": "dtype",
    "DataType": "dtype",
}


def evaluate_api(project: Project, entry: Function, files: set[str]) -> Api:
    """Adds to `files` those whose code ran. Raises `CppError` if even the check is too costly."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    try:
        return _evaluate(project, entry, files, Run())
    except BudgetError:  # the kernels' wrappers are most of the work, so try without them
        return _evaluate(project, entry, files, Run(stop_at=CheckPassed))


def _evaluate(project: Project, entry: Function, files: set[str], run: Run) -> Api:
    Operation.clear_caches(if_over=MAX_DIAGRAM_RESULTS // 2)  # leaves this run most of the limit
    run.files = files
    run.cells[SLOWEST] = FALSE
    declared = entry.parameters
    arguments = [Argument(_input(n, each.type)) for n, each in enumerate(declared, 1)]
    scope = Scope(project, entry.module, ())
    status = call_function(run, scope, Overload(entry, entry), arguments)
    run.note_failure(Failure(entry.place), never[when_false[run.tested(status),],])
    parameters = [
        Parameter(
            each.name,
            each.type.name + "*" * each.type.is_pointer,
            kind := _KINDS.get(each.type.name, "other"),
            is_output=kind in ("tensor", "tensor_list") and not each.type.is_const,
        )
        for each in declared
    ]
    for result_type in ("aclOpExecutor*", "uint64_t*"):  # the executor, and the workspace's size
        if parameters and parameters[-1].type == result_type:
            parameters.pop()
    return summarise(entry.name.removesuffix(ENTRY_SUFFIX), entry.place, parameters, run, status)


def _input(level: int, declared: Type) -> Value:
    """Its variable's values are `TENSOR_DTYPES`, and then a null pointer."""
    kind = _KINDS.get(declared.name)
    dtypes = [SYMBOLS[name] for name in TENSOR_DTYPES]
    if kind == "dtype":
        return variable(level, [*dtypes, SYMBOLS["DT_UNDEFINED"]])
    if kind == "tensor_list":
        lists = [Several(constant(Tensor(dtype)), POSITIVE) for dtype in dtypes]
        return variable(level, [*lists, 0])
    if kind:
        return variable(level, [*(Tensor(dtype, declared.name, True) for dtype in dtypes), 0])
    return EXECUTOR if declared.name == "aclOpExecutor" else FREE
