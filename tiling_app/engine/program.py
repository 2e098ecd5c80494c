"""Formulas laid out as a list of NumPy calls, to run on one tiling or on a million."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tiling_app.engine.expressions import Expr, Op, walk

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = Mapping[str, Floats | float]

FUNCTIONS: dict[Op, Callable[..., Floats]] = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: np.multiply,
    Op.DIVIDE: np.divide,
    Op.POWER: np.power,
    Op.MOD: np.mod,
    Op.MIN: np.minimum,
    Op.MAX: np.maximum,
    Op.CEIL: np.ceil,
    Op.FLOOR: np.floor,
    Op.ABS: np.abs,
    Op.LOG: np.log,
    Op.LESS: lambda a, b: (a < b) + 0 * a * b,  # adding 0 times a NaN passes it on
    Op.AT_MOST: lambda a, b: (a <= b) + 0 * a * b,
    Op.EQUAL: lambda a, b: (a == b) + 0 * a * b,
    Op.UNEQUAL: lambda a, b: (a != b) + 0 * a * b,
    Op.IF: lambda condition, a, b: np.where(condition, a, b) + 0 * condition,
}


class Program:
    """A formula is NaN wherever any step of it divides by zero, overflows or has no value."""

    def __init__(self, formulas: Sequence[Expr]) -> None:
        nodes = walk(formulas)
        slot = {node: index for index, node in enumerate(nodes)}
        last_use = {arg: node for node in nodes for arg in node.args}
        kept = {*formulas, *(node for node in nodes if not node.args)}
        self._initial = [np.asarray(node.value) for node in nodes]
        self._inputs = [(slot[node], node.name) for node in nodes if node.op is Op.SYMBOL]
        self._outputs = [slot[formula] for formula in formulas]
        self._steps = [
            (
                FUNCTIONS[node.op],
                slot[node],
                [slot[arg] for arg in node.args],
                [slot[arg] for arg in node.args if last_use[arg] is node and arg not in kept],
            )
            for node in nodes
            if node.args
        ]

    @cached_property
    def width(self) -> int:
        """The most intermediate arrays that are alive at once."""
        changes = (1 - len(set(spent)) for *_, spent in self._steps)
        return 1 + max(accumulate(changes, initial=0))

    def __call__(self, values: Values) -> list[Floats]:
        """One result per formula, in the shape that its own inputs broadcast to."""
        try:
            with np.errstate(all="raise", under="ignore"):
                return self._run(values, guarded=False)
        except FloatingPointError:
            with np.errstate(all="ignore"):
                return self._run(values, guarded=True)

    def table(self, values: Values, rows: int) -> Floats:
        """The results as one array, with a row for each formula."""
        table = np.empty((len(self._outputs), rows))
        for index, result in enumerate(self(values)):
            table[index] = result
        return table

    def _run(self, values: Values, guarded: bool) -> list[Floats]:
        slots = self._initial.copy()
        for index, name in self._inputs:
            slots[index] = np.asarray(values[name], dtype=np.float64)
        for function, target, sources, spent in self._steps:
            args = [slots[index] for index in sources]
            slots[target] = run_guarded(function, *args) if guarded else function(*args)
            for index in spent:  # free it now, so NumPy reuses memory that is still cached
                slots[index] = self._initial[index]
        return [slots[index] for index in self._outputs]


@lru_cache(maxsize=64)
def program_of(formulas: tuple[Expr, ...]) -> Program:
    """Cached, because a sweep runs the same formulas for every shape."""
    return Program(formulas)


def run_guarded(function: Callable[..., Floats], *args: Floats | float) -> Floats:
    """Makes every undefined step NaN. Otherwise min(1 / 0, 5) would be 5, and NaN ** 0 be 1."""
    result = function(*args)
    defined = np.isfinite(result)
    if function is np.power:
        defined = defined & ~np.isnan(args[0]) & ~np.isnan(args[1])
    return np.where(defined, result, np.nan)
