"""RmsNorm: scales the trailing axes, as many as gamma has, by their root mean square."""

import numpy as np

from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.edges import Column, Edge, edge_range, edge_shape
from ops_app.validation.engine.kernels.base import FLOATS, Kernel, require
from ops_app.validation.engine.tensors import Tensor, narrow, widen


def rms_norm(x: Tensor, gamma: Tensor, *, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    trailing = x.shape[max(x.ndim - gamma.ndim, 0) :]
    require(gamma.ndim and gamma.shape == trailing, say("gamma must match the last axes of x"))
    values = widen(x)
    squares = np.square(values).sum(axis=tuple(range(-gamma.ndim, 0)), keepdims=True)
    rstd = 1 / np.sqrt(squares / gamma.size + epsilon)
    return narrow(values * rstd * widen(gamma), x.dtype), rstd


def propose(column: Column, edge: Edge) -> Case | None:
    rows, width = edge_shape(edge)
    (x, gamma), (y, rstd) = column
    inputs = Input(x, (rows, width), data_range=edge_range(edge, x)), Input(gamma, (width,))
    return Case(edge, "rms_norm", inputs, (Output(y, (rows, width)), Output(rstd, (rows, 1))))


KERNEL = Kernel(rms_norm, dtypes={"x": FLOATS, "gamma": FLOATS}, propose=propose)
