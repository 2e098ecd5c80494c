"""Picks from a trace the calls that an NPU would be asked to run.

A trace from a CPU or a GPU shows that backend's insides. So the walk stops at the outermost call
that torch_npu implements or would fall back on, and looks only into composites.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ops_app.catalogue.engine.pytorch.inputs import TracedCall
from ops_app.catalogue.engine.pytorch.planning import LEFT_TO_PYTORCH, Planner
from ops_app.catalogue.engine.pytorch.plans import Plan
from traces_app.engine.inputs import Input

_COMPOSITES = ("implicit", "explicit")


class Picked(NamedTuple):
    call: TracedCall
    outermost: TracedCall  # the operator around it that the program itself called
    plan: Plan  # one object for all calls of one name with the same inputs


def walk(planner: Planner, roots: Iterable[TracedCall]) -> Iterator[Picked]:
    """In the order of the trace."""
    plans: dict[tuple[object, ...], Plan | None] = {}
    pending: list[tuple[TracedCall, TracedCall | None]] = [(root, None) for root in roots]
    pending.reverse()
    while pending:
        call, outermost = pending.pop()
        if is_operator(call.name):
            outermost = outermost or call
            inputs = _with_list_dtype(call)
            has_inner_calls = any(is_operator(each.name) for each in call.children)
            types = (type(each.value) for each in inputs or ())  # 2 == 2.0, but their dtypes differ
            key = call.name, inputs, has_inner_calls, *types
            if key not in plans:
                plans[key] = _plan(planner, call.name, inputs, has_inner_calls)
            if plan := plans[key]:
                yield Picked(call, outermost, plan)
                continue
        pending += [(child, outermost) for child in reversed(call.children)]


def is_operator(name: str) -> bool:
    return name.startswith(("aten::", "npu::"))


def _plan(
    planner: Planner, name: str, inputs: tuple[Input, ...] | None, has_inner_calls: bool
) -> Plan | None:
    """None for a call that is to be looked into."""
    bound = planner.bind(name, inputs)
    kinds = {bound.candidate.kind} if bound else {each.kind for each in planner.candidates(name)}
    if kinds and kinds <= set(_COMPOSITES) and has_inner_calls:
        return None
    if kinds <= {"implicit", "chosen"} and kinds and not has_inner_calls:
        return Plan(name, bound.candidate.schema.overload if bound else None, "no_kernel")
    plan = planner.plan_recorded(name, inputs)
    is_generic = plan.outcome == "unknown" and plan.reason == LEFT_TO_PYTORCH
    return None if is_generic and has_inner_calls else plan


def _with_list_dtype(call: TracedCall) -> tuple[Input, ...] | None:
    """Profilers record no dtype for a list of tensors, but the calls under it may show one."""
    if not call.inputs or call.inputs[0] != Input("tensors"):
        return call.inputs
    firsts = (each.inputs[0] for each in call.children if each.inputs)
    dtypes = {each.dtype for each in firsts if each.kind == "tensor"}
    if len(dtypes) != 1:
        return call.inputs
    return replace(call.inputs[0], dtype=dtypes.pop()), *call.inputs[1:]
