"""Valid cases and inputs for SwigluGroupQuant."""

import math

import numpy as np

from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.edges import Column, Edge, edge_range
from ops_app.validation.engine.references import Inputs

BLOCK, MX, STATIC, DYNAMIC = range(4)
DST_TYPES = {35: "float8_e5m2", 36: "float8_e4m3fn", 40: "float4_e2m1", 41: "float4_e1m2"}

# silu(64) is exactly 64, and 64 times each of the others is a tie in one of the output formats.
TIES = (64, 64, 34, -34, 36, 38, 40, -40, 44, 56)
TIES_SCALE = 2.0**-11


def fill_group_index(case: Case, inputs: Inputs) -> Inputs:
    """A group_index with no stated range gets counts that add up to the rows of x."""
    match inputs:
        case [np.ndarray() as x, weight, np.ndarray() as counts, *rest] if counts.size:
            if not case.inputs[2].data_range:
                ends = np.linspace(0, math.prod(x.shape[:-1]), counts.size + 1).astype(counts.dtype)
                return [x, weight, np.diff(ends).reshape(counts.shape), *rest]
    return inputs


def propose(column: Column, edge: Edge) -> Case | None:
    x, (y, y_scale, y_origin) = column.inputs[0], column.outputs
    if y == "hifloat8":
        mode = DYNAMIC if edge in (Edge.TYPICAL, Edge.ONE_ELEMENT, Edge.SUBNORMAL) else STATIC
    else:
        mode = MX if y_scale == "float8_e8m0" else BLOCK
    # The operator forbids an empty x, and defines no MX scale for a block that is not finite.
    if edge is Edge.EMPTY or (edge is Edge.NON_FINITE and mode == MX):
        return None

    rows, width = {Edge.ONE_ELEMENT: (1, 128), Edge.UNALIGNED_TAIL: (7, 384)}.get(edge, (16, 512))
    attributes: dict[str, object] = {"quant_mode": mode}
    if mode in (BLOCK, MX):
        attributes["dst_type"] = next(code for code, name in DST_TYPES.items() if name == y)
        attributes["round_scale"] = mode == MX or edge is Edge.ROUNDING_TIES
    else:
        attributes["output_origin"] = True
        width = 768 if edge is Edge.UNALIGNED_TAIL else 512  # the least that a device takes
    counts = {Edge.TYPICAL: [5, 8, 3], Edge.UNALIGNED_TAIL: [3, 0, 2]}.get(edge)
    if counts:
        attributes |= {"group_index": counts, "clamp_limit": 1.5}
    groups = len(counts) if counts else 1

    ties = edge is Edge.ROUNDING_TIES
    scale_range = (TIES_SCALE, TIES_SCALE) if ties else (0.5, 4)
    inputs = (
        Input(x, (rows, 2 * width), data_range=TIES if ties else edge_range(edge, x)),
        Input("float32", (rows,) if counts else None, data_range=(0.1, 1)),
        Input("int64", (groups,) if counts else None),
        Input("float32", (groups,) if mode == STATIC else None, data_range=scale_range),
    )
    scale_shape = {BLOCK: (rows, width // 128), MX: (rows, width // 64, 2)}.get(mode, (groups,))
    shape = rows, width
    outputs = Output(y, shape), Output(y_scale, scale_shape), Output(y_origin, shape)
    return Case(edge, "swiglu_group_quant", inputs, outputs, attributes)
