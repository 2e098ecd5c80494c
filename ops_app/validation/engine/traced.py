"""Cases with the shapes and dtypes that a traced program used."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.names import normalise, unused_name
from dashboard.phrases import say
from ops_app.validation.engine.case_files import MAX_NAME_LENGTH
from ops_app.validation.engine.case_operands import MAX_OPERANDS
from ops_app.validation.engine.cases import Case, Input, Output, unnamed
from ops_app.validation.engine.domains import finite_range
from ops_app.validation.engine.formats import Shape, check_shape, find_format
from traces_app.engine.details import NO_SHAPES, Call, Details
from traces_app.engine.inputs import Input as Argument
from traces_app.engine.kernels import KernelGroup, Tensor
from traces_app.engine.operators import UNREPEATABLE_NAMES, VIEW_NAMES

INDICES = (0, 1)  # a trace has no values, and most integers index something
LEFT_OUT = (None, "DT_UNDEFINED")  # the dtype of an optional tensor that a kernel was not given
NOTHING_TO_CHECK = {
    f"aten::{name}" for name in (*VIEW_NAMES, *UNREPEATABLE_NAMES, "item", "_local_scalar_dense")
}
NO_ATTRIBUTES = "A trace does not record a kernel's attributes. Add any that it needs."
NO_VALUES = "The trace does not record every argument's value. Fill in those that are None."


class TracedOperator(NamedTuple):
    """A type of kernel, such as MatMulV2, or a PyTorch call, such as aten::linear."""

    name: str
    cases: list[Case]  # one for each distinct call, the longest-running first
    calls: int
    nanoseconds: int  # on the device, or if that is not recorded, on the host

    @property
    def is_kernel(self) -> bool:
        return "::" not in self.name


class Use(NamedTuple):
    case: Case
    calls: int
    nanoseconds: int


def traced_operators(details: Details | None) -> list[TracedOperator]:
    """Kernels before calls, and each by its time. Those without shapes are left out."""
    distinct: dict[str, dict[str, Use]] = {}
    for use in _uses(details) if details else ():
        uses = distinct.setdefault(use.case.op, {})
        same = uses.get(key := repr(use.case), Use(use.case, 0, 0))
        uses[key] = Use(use.case, same.calls + use.calls, same.nanoseconds + use.nanoseconds)
    operators = [_operator(name, list(uses.values())) for name, uses in distinct.items()]
    return sorted(operators, key=lambda each: (not each.is_kernel, -each.nanoseconds, each.name))


def cases_of(operators: Sequence[TracedOperator], names: Collection[str] = ()) -> list[Case]:
    """The cases of the operators with those names, or with none, of all."""
    if not operators:
        raise InputError(NO_SHAPES)
    known = {normalise(each.name) for each in operators}
    if unknown := [name for name in names if normalise(name) not in known]:
        raise InputError(say("the trace has no {operator} with shapes", operator=unknown[0]))
    wanted = set(map(normalise, names)) or known
    chosen = [case for each in operators if normalise(each.name) in wanted for case in each.cases]
    named: dict[str, Case] = {}
    for case in chosen:
        name = unused_name(case.name, named)
        named[name] = replace(case, name=name)
    return list(named.values())


def _operator(name: str, uses: list[Use]) -> TracedOperator:
    uses.sort(key=lambda use: -use.nanoseconds)
    cases = [replace(use.case, name=_case_name(use.case)) for use in uses]
    calls, nanoseconds = sum(use.calls for use in uses), sum(use.nanoseconds for use in uses)
    return TracedOperator(name, cases, calls, nanoseconds)


def _case_name(case: Case) -> str:
    """Such as linear_bfloat16_8x512_512x512."""
    present = [each for each in case.inputs if each.shape is not None]
    shapes = ("x".join(map(str, each.shape or ())) or "scalar" for each in present[:3])
    name = "_".join([case.op.rpartition("::")[2], present[0].dtype, *shapes])
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:100]


def _uses(details: Details) -> Iterator[Use]:
    for group in details.kernels:
        if case := _kernel_case(group):
            yield Use(case, group.count, group.duration)
    for usage in details.distinct():
        call = details.calls[usage.call]
        if call.name not in NOTHING_TO_CHECK and (case := _call_case(call)):
            yield Use(case, usage.count, usage.host if usage.device is None else usage.device)


def _kernel_case(group: KernelGroup) -> Case | None:
    if group.is_communication or not group.type:
        return None
    inputs, outputs = (
        [_operand(group.type, each) for each in side] for side in (group.inputs, group.outputs)
    )
    if None in inputs or None in outputs:
        return None
    results = (Output(each.dtype, each.shape, each.format) for each in filter(None, outputs))
    case = Case("", group.type, tuple(filter(None, inputs)), tuple(results), remark=NO_ATTRIBUTES)
    return case if _is_usable(case) else None


def _operand(operator: str, tensor: Tensor) -> Input | None:
    if not tensor.shape and (tensor.dtype in LEFT_OUT or tensor.format == "NULL"):
        return Input("", None)
    found = _input(operator, tensor.dtype, tensor.shape)
    layout = tensor.format.removeprefix("FORMAT_").partition(":")[0]  # NC1HWC0:1 has a sub-format
    return found and replace(found, format=layout or "ND")


def _call_case(call: Call) -> Case | None:
    inputs: list[Input | None] = []
    groups: list[int | None] = []
    attributes: dict[str, object] = {}
    parameters = []
    for position, each in enumerate(call.inputs or ()):
        parameters.append(name := each.name or unnamed(position))
        if each.kind == "tensors":
            inputs += [_input(call.name, item.dtype, item.shape) for item in each.items] or [None]
            groups.append(len(each.items))
        elif each.kind == "tensor" and not each.is_number:
            inputs.append(_input(call.name, each.dtype, each.shape))
            groups.append(None)
        else:
            attributes[name] = _value(each)
    if None in inputs or "::" not in call.name:
        return None
    lacks_values = any(
        each.value is None and each.kind in ("scalar", "list") for each in call.inputs or ()
    )
    case = Case(
        "",
        call.name,
        tuple(filter(None, inputs)),
        attributes=attributes,
        remark=NO_VALUES if lacks_values else "",
        input_groups=tuple(groups) if any(groups) else (),
        parameters=tuple(parameters),
    )
    return case if _is_usable(case) else None


def _input(operator: str, dtype: str | None, shape: Shape | None) -> Input | None:
    """None unless the trace has both its dtype and its shape."""
    number = find_format(dtype or "")
    if number is None or shape is None or min(shape, default=0) < 0:
        return None
    try:
        check_shape(shape)
    except InputError:
        return None
    is_whole = number.kind in ("integer", "bool")
    bounds = INDICES if is_whole else finite_range(operator, "", number.name)
    return Input(number.name, shape, data_range=bounds or ())


def _value(argument: Argument) -> object:
    if argument.kind == "scalar" and (number := find_format(argument.dtype or "")):
        return f"torch.{number.name}"
    return list(argument.value) if isinstance(argument.value, tuple) else argument.value


def _is_usable(case: Case) -> bool:
    is_within_limits = len(case.op) <= MAX_NAME_LENGTH and len(case.inputs) <= MAX_OPERANDS
    return is_within_limits and any(each.shape is not None for each in case.inputs)
