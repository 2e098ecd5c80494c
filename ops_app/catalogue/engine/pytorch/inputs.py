"""A traced call, in the form that the planner takes."""

from collections.abc import Sequence

import msgspec

from traces_app.engine.inputs import Input

UNKNOWN_SIZE = -1  # in a shape of which only the rank is known


class TracedCall(msgspec.Struct, frozen=True):
    """Any span of a trace. Those that are no operators, such as Python frames, are looked into."""

    name: str
    inputs: tuple[Input, ...] | None = None  # None in a trace made without record_shapes
    children: "Sequence[TracedCall]" = ()
    key: int = 0  # for the caller, to find the event again


def as_planned(recorded: Input) -> Input:
    """Drops what has no bearing on a plan, such as strides, so that more calls share one."""
    if recorded.kind == "blank":
        return Input("blank")
    if recorded.kind == "tensors":
        dtypes = {each.dtype for each in recorded.items}
        return Input("tensors", dtypes.pop() if len(dtypes) == 1 else None)
    dtype = None if recorded.kind == "scalar" else recorded.dtype
    return Input(recorded.kind, dtype, recorded.shape, recorded.value, recorded.is_number)
