"""AdamApplyOne: one step of Adam, with every factor given as a tensor."""

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.edges import Column, Edge, edge_range, edge_shape
from ops_app.validation.engine.formats import shape_text
from ops_app.validation.engine.kernels import elementwise
from ops_app.validation.engine.kernels.base import FLOATS, Kernel, require
from ops_app.validation.engine.tensors import Tensor

NAMES = [*(f"input{n}" for n in range(5)), "mul0_x", "mul1_x", "mul2_x", "mul3_x", "add2_y"]


def step(
    grad: Tensor,
    v: Tensor,
    m: Tensor,
    param: Tensor,
    lr: Tensor,
    mul0: Tensor,
    mul1: Tensor,
    mul2: Tensor,
    mul3: Tensor,
    add2: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    next_v = grad * grad * mul3 + v * mul2
    next_m = m * mul0 + grad * mul1
    return next_v, next_m, param - next_m / (np.sqrt(next_v) + add2) * lr


def adam_apply_one(
    input0: Tensor,
    input1: Tensor,
    input2: Tensor,
    input3: Tensor,
    input4: Tensor,
    mul0_x: Tensor,
    mul1_x: Tensor,
    mul2_x: Tensor,
    mul3_x: Tensor,
    add2_y: Tensor,
) -> list[Tensor]:
    inputs = input0, input1, input2, input3, input4, mul0_x, mul1_x, mul2_x, mul3_x, add2_y
    shape = input0.shape
    for name, tensor in zip(NAMES, inputs, strict=True):
        require(
            tensor.dtype == input0.dtype,
            say("{name} must be {dtype}, as input0 is", name=name, dtype=input0.dtype),
        )
        try:
            shape = np.broadcast_shapes(shape, tensor.shape)
        except ValueError:
            cause = say(
                "{name} of shape {shape} does not broadcast with {other_shape}",
                name=name,
                shape=shape_text(tensor.shape),
                other_shape=shape_text(shape),
            )
            raise InputError(cause) from None
    return elementwise.apply(step, inputs, 3)


def propose(column: Column, edge: Edge) -> Case | None:
    """Uses positive ranges, as cancellation in a sum would dominate the relative error."""
    dtype, shape = column.inputs[0], edge_shape(edge)
    grad = Input(dtype, shape, data_range=edge_range(edge, dtype, 0.1, 1))
    state = [Input(dtype, shape, data_range=bounds) for bounds in ((0.1, 1), (0.1, 1), (1, 2))]
    values = (0.01, 0.9, 0.1, 0.999, 0.001, 0.0001)
    if edge is Edge.ROUNDING_TIES:  # factors that leave the sum of m and grad exact until it rounds
        state[1], values = Input(dtype, shape, data_range=(1, 2)), (0.01, 1, 1, 0.5, 0.5, 0.0001)
    factors = [Input(dtype, (1,), data_range=(value, value)) for value in values]
    return Case(edge, "adam_apply_one", (grad, *state, *factors), (Output(dtype, shape),) * 3)


KERNEL = Kernel(adam_apply_one, dtypes=dict.fromkeys(NAMES, FLOATS), propose=propose)
