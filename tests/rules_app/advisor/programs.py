"""Small programs as a recording or a profiler would keep them, with no need for torch."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from traces_app.engine.dataflow import Dataflow
from traces_app.engine.details import FORWARD, Call, CallLog, Details
from traces_app.engine.digest import Rank, Trace, Track
from traces_app.engine.inputs import Input
from traces_app.engine.origins import CallSite, Frame, Setup

ROWS = (2, 8, 64)
DURATION = 1000
ARITHMETIC = ("add", "sub", "mul", "div")


@dataclass(eq=False)
class Value:
    program: "Program"
    number: int
    given: Input

    @property
    def shape(self):
        return self.given.shape

    def call(self, name, *arguments, **output):
        return self.program.call(name, self, *arguments, **output)

    def _combine(self, name, other, *rest):
        shape = np.broadcast_shapes(self.shape, getattr(other, "shape", ()))
        return self.call(
            name, other if isinstance(other, Value) else number(other), *rest, shape=shape
        )

    def __add__(self, other):
        return self._combine("add", other, 1)

    def __sub__(self, other):
        return self._combine("sub", other, 1)

    def __mul__(self, other):
        return self._combine("mul", other)

    def __truediv__(self, other):
        return self._combine("div", other)

    __radd__, __rmul__ = __add__, __mul__

    def __matmul__(self, other):
        return self.call("matmul", other, shape=(*self.shape[:-1], other.shape[-1]))

    def reduce(self, name="mean", axis=-1):
        shape = list(self.shape)
        shape[axis] = 1
        return self.call(name, (axis,), True, None, shape=tuple(shape))

    def transposed(self):
        return self.call("transpose", -1, -2, shape=(*self.shape[:-2], *self.shape[:-3:-1]))

    def halves(self):
        return self.call("chunk", 2, -1, shape=(*self.shape[:-1], self.shape[-1] // 2), count=2)

    def to_float(self):
        return self.call("to", 6, False, False, None, dtype="DT_FLOAT")


def number(value):
    return Input("tensor", "DT_DOUBLE", (), value, is_number=True)


class Program:
    def __init__(self):
        self.line = 1
        self.phase = FORWARD
        self._rows = []
        self._distinct = {}
        self._producers = []

    def __len__(self):
        return len(self._rows)

    def tensor(self, shape=ROWS, dtype="DT_BF16", requires_grad=False, device="npu", row=-1):
        self._producers.append(row)
        given = Input("tensor", dtype, shape, device=device, requires_grad=requires_grad)
        return Value(self, len(self._producers) - 1, given)

    def call(self, name, *arguments, shape=None, dtype=None, device=None, count=1):
        flat = [item for each in arguments for item in (each if type(each) is list else [each])]
        tensors = [each for each in flat if isinstance(each, Value)]
        first = tensors[0].given
        if name in ARITHMETIC and len({each.given.dtype for each in tensors}) > 1:
            dtype = "DT_FLOAT"
        outputs = [
            self.tensor(
                first.shape if shape is None else shape,
                dtype or first.dtype,
                any(each.given.requires_grad for each in tensors),
                device or first.device,
                len(self._rows),
            )
            for _ in range(count)
        ]
        made = tuple(each.given for each in outputs)
        call = Call(f"aten::{name}", tuple(map(_input, arguments)), outputs=made)
        call = self._distinct.setdefault(call, call)
        self._rows.append((call, tensors, outputs, self.line, self.phase))
        return outputs[0] if count == 1 else outputs

    def recorded(self):
        calls, inputs, outputs, *_ = zip(*self._rows, strict=True)
        flow = Dataflow(
            *_joined(inputs),
            *_joined(outputs),
            np.array(self._producers),
            np.full(len(self._producers), -1),
        )
        return self._trace(calls, flow)

    def profiled(self, has_values=True):
        """An Ascend profiler keeps no values of arguments, nor the shapes in a list."""

        def blurred(given):
            value = given.value if has_values and given.kind in ("scalar", "list") else None
            items = tuple(Input("tensor", shape=item.shape) for item in given.items if has_values)
            return Input(given.kind, given.dtype, given.shape, value, items=items)

        calls = {call: Call(call.name, tuple(map(blurred, call.inputs))) for call in self._distinct}
        return self._trace([calls[call] for call, *_ in self._rows], None)

    def names_only(self):
        return replace(self.profiled(), details=None)

    def _trace(self, calls, flow):
        lines, phases = map(np.array, zip(*(row[3:] for row in self._rows), strict=True))
        distinct, indexes = _numbered(calls)
        names, codes = _numbered([call.name.removeprefix("aten::") for call in calls])
        sites = (None, *(CallSite(Frame("model.py", n + 1)) for n in range(lines.max())))
        host = np.full(len(calls), DURATION)
        starts = 2 * DURATION * np.arange(len(calls))
        log = CallLog(indexes, 0 * starts, starts, host, None, lines, phases, ("1",), (), flow)
        rank = Rank("0", (Track("1", "aten", codes, starts, host, None, lines),), ())
        return Trace(names, sites, (rank,), Setup(), (), Details(distinct, sites, (log,), ()))


def _input(argument):
    match argument:
        case Value():
            return argument.given
        case Input():
            return argument
        case list():
            return Input("tensors", items=tuple(each.given for each in argument))
        case str() | None:
            return Input("blank", value=argument)
    return Input("list" if isinstance(argument, tuple) else "scalar", value=argument)


def _numbered(items):
    numbers = {}
    indexes = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int32)
    return tuple(numbers), indexes


def _joined(rows):
    starts = np.cumsum([0, *map(len, rows)])
    return starts, np.array([value.number for row in rows for value in row], np.int64)


def rms_norm(x, weight, axis=-1):
    return x * (x.call("pow", 2).reduce(axis=axis) + 1e-6).call("rsqrt") * weight


def rotary(x, cos, sin, is_swapped=True):
    low, high = x.halves()
    negated, kept = (high, low) if is_swapped else (low, high)
    return x * cos + x.program.call("cat", [negated.call("neg"), kept], -1, shape=x.shape) * sin


def attention_weights(q, k, between=lambda scores: scores, axis=-1):
    return between(q @ k.transposed() * 0.125).call("softmax", axis, None)


def decoder_layer(x, length=8):
    """Two norms, of which the second follows an addition, two rotations, attention and SwiGLU."""
    program, heads = x.program, (2, 4, length, 16)

    def linear(h, width):
        weight = program.tensor((width, h.shape[-1]))
        return h.call("linear", weight, None, shape=(*h.shape[:-1], width))

    normed = rms_norm(x, program.tensor((64,)))
    q, k, v = (linear(normed, 64).call("view", heads, shape=heads) for _ in range(3))
    cos, sin, mask = (program.tensor((1, 1, length, width)) for width in (16, 16, length))
    mixed = attention_weights(rotary(q, cos, sin), rotary(k, cos, sin), lambda s: s + mask) @ v
    x = x + linear(mixed.call("view", x.shape, shape=x.shape), 64)
    normed = rms_norm(x, program.tensor((64,)))
    return linear(linear(normed, 96).call("silu") * linear(normed, 96), 64)
