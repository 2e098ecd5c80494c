"""Small recordings, written as the recorder writes them."""

import gzip
import json

from tests.traces_app.tracing import write

HEADER = ["opatlas recording", 1, "2.6.0+cpu", ""]
TENSOR = {"kind": "tensor", "dtype": "torch.bfloat16", "shape": [2, 3], "device": "cpu"}


def signature(number, name, tensors, *others, children=(), writes=()):
    inputs = [TENSOR] * tensors + list(others)
    return ["signature", number, f"aten::{name}", "", inputs, [TENSOR], children, True, writes]


def call(signature, start, inputs, output, *new_values, phase=0):
    """Each new value is its number, its base and its origin."""
    flat = [number for value in new_values for number in value]
    return ["call", signature, 0, 7, phase, start, 5, inputs, [output], flat]


# Squares x, casts that to its own dtype, fills it through a view, and multiplies it by x.
SQUARE = [
    HEADER,
    [
        "site",
        0,
        [["/lib/site-packages/net.py", 3, "forward"], ["/work/train.py", 9, "main"]],
        False,
    ],
    signature(1, "mul", 2),
    call(1, 100, [0, 0], 1, (0, -1, 0), (1, -1, 1)),
    signature(2, "to", 1, {"kind": "scalar", "dtype": "torch.bfloat16", "name": "dtype"}),
    call(2, 110, [1], 1),
    signature(3, "transpose", 1),
    signature(4, "t", 1, children=[3]),
    call(4, 120, [1], 2, (2, 1, 1)),
    signature(5, "fill_", 1, {"kind": "scalar", "value": "-inf", "name": "value"}, writes=[0]),
    call(5, 130, [2], 3, (3, -1, 1)),
    call(1, 140, [4, 0], 5, (4, 3, 2), (5, -1, 1), phase=2),
    ["optimizer", "SGD.step", 0, 7, 139, 9],
    ["step", 0, 100, 50],
]


def as_text(lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def write_recording(path, lines=SQUARE):
    return write(path, gzip.compress(as_text(lines), 1))


def inputs_of(flow, row):
    return flow.inputs[flow.input_starts[row] : flow.input_starts[row + 1]].tolist()
