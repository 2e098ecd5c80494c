"""Runs a tape: each step of the formulas over a whole batch, so that it is vectorised.

The arithmetic is that of `engine.arithmetic`: a step with no finite result gives NaN.
"""

import math

import numpy as np

from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.state import BROKEN, DOUBT, Doubles, Opcode, State

MAX_WHOLE = 2.0**52


@jit
def run(s: State, tape: int, count: int) -> None:
    """Then BROKEN is 1 where a condition fails, and DOUBT is NaN where an output is."""
    code, r = s.code, s.registers
    start, stop = s.tapes[4 * tape], s.tapes[4 * tape + 1]
    for step in range(start, stop):
        at = 5 * step
        _step(s, code[at], code[at + 1], code[at + 2], code[at + 3], code[at + 4], count)
    s.work += (stop - start + 100) * count

    for i in range(count):
        r[BROKEN + i] = r[DOUBT + i] = 0.0
    start, stop = s.tapes[4 * tape + 2], s.tapes[4 * tape + 3]
    for at in range(start, stop):
        output = s.outputs[at]
        for i in range(count):
            r[DOUBT + i] += 0.0 * r[output + i]
    for at in range(start + s.amounts, stop, 2):
        left, right = s.outputs[at], s.outputs[at + 1]
        for i in range(count):
            r[BROKEN + i] = 1.0 if r[left + i] > r[right + i] else r[BROKEN + i]


@jit
def output_of(s: State, tape: int, index: int) -> int:
    """Its register."""
    register: int = s.outputs[s.tapes[4 * tape + 2] + index]
    return register


@jit
def _step(s: State, op: int, to: int, a: int, b: int, c: int, count: int) -> None:  # noqa: C901
    """A case for each opcode, the commonest first."""
    r = s.registers
    if op == Opcode.MULTIPLY:
        for i in range(count):
            r[to + i] = _finite(r[a + i] * r[b + i])
    elif op == Opcode.ADD:
        for i in range(count):
            r[to + i] = _finite(r[a + i] + r[b + i])
    elif op == Opcode.DIVIDE:
        for i in range(count):
            r[to + i] = _finite(r[a + i] / r[b + i])
    elif op == Opcode.SUBTRACT:
        for i in range(count):
            r[to + i] = _finite(r[a + i] - r[b + i])
    elif op == Opcode.MAX:
        for i in range(count):
            x, y = r[a + i], r[b + i]
            r[to + i] = (max(y, x)) + 0.0 * x
    elif op == Opcode.MIN:
        for i in range(count):
            x, y = r[a + i], r[b + i]
            r[to + i] = (min(y, x)) + 0.0 * x
    elif op == Opcode.CEIL:
        for i in range(count):
            r[to + i] = np.ceil(r[a + i])
    elif op == Opcode.FLOOR:
        for i in range(count):
            r[to + i] = np.floor(r[a + i])
    elif op == Opcode.ABS:
        for i in range(count):
            r[to + i] = abs(r[a + i])
    elif op == Opcode.MOD:
        _remainders(r, to, a, b, count)
    elif op == Opcode.IF:
        for i in range(count):
            x, y = r[b + i], r[c + i]
            r[to + i] = (x if r[a + i] else y) + 0.0 * r[a + i]
    elif op == Opcode.SPREAD:
        x = r[a]
        for i in range(count):
            r[to + i] = x
    elif op == Opcode.SIZE and s.steps[b]:
        x = s.steps[b]
        for i in range(count):
            r[to + i] = r[a + i] * x
    elif op == Opcode.SIZE:
        for i in range(count):
            r[to + i] = s.listed[s.list_starts[b] + int(r[a + i]) - 1]
    elif op == Opcode.POWER or op == Opcode.LOG:
        _library_calls(r, op, to, a, b, count)
    else:
        if_less = op == Opcode.LESS or op == Opcode.AT_MOST or op == Opcode.UNEQUAL
        if_equal, if_more = op == Opcode.AT_MOST or op == Opcode.EQUAL, op == Opcode.UNEQUAL
        for i in range(count):
            x, y = r[a + i], r[b + i]
            r[to + i] = (if_less if x < y else if_more if x > y else if_equal) + 0.0 * x * y


@jit
def _finite(x: float) -> float:
    return x + 0.0 * x


@jit
def _remainders(r: Doubles, to: int, a: int, b: int, count: int) -> None:
    """The C library's are slow, and for whole numbers the plain formula is exact."""
    are_whole = True
    for i in range(count):
        x, y = r[a + i], r[b + i]
        r[to + i] = x - np.floor(x / y) * y
        are_whole &= (x == np.floor(x)) & (y == np.floor(y)) & (abs(x) + abs(y) < MAX_WHOLE)
    if not are_whole:
        for i in range(count):
            r[to + i] = r[a + i] % r[b + i]


@jit
def _library_calls(r: Doubles, op: int, to: int, a: int, b: int, count: int) -> None:
    """Neighbours in a batch often have the same operands."""
    x = y = result = math.nan
    for i in range(count):
        if r[a + i] != x or r[b + i] != y:
            x, y = r[a + i], r[b + i]
            result = _finite(math.log(x) if op == Opcode.LOG else x**y) + 0.0 * x * y
        r[to + i] = result
