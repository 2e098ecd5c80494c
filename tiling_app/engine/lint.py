"""Faults of a well-formed model that would show only when it is solved."""

import math
from collections.abc import Iterable, Iterator

from dashboard.phrases import Phrase, say
from tiling_app.engine.arithmetic import values_of
from tiling_app.engine.chips import Chip
from tiling_app.engine.expressions import Expr, Op, walk
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import Model, Place, placed_formulas


def all_faults(model: Model, chips: Iterable[Chip]) -> list[tuple[Place, Phrase]]:
    return [*undefined_formulas(model), *unknown_limits(model, chips)]


def undefined_formulas(model: Model) -> Iterator[tuple[Place, Phrase]]:
    """Those that have no value at any tiling, because of their constants: x / 0, log(-1)."""
    fixed = fixed_values(model)
    nodes = walk(model.formulas, lambda node: node.op is Op.IF)  # a branch need not have a value
    constants = tuple(node for node in walk(nodes) if node.symbols <= fixed.keys())
    values = dict(zip(constants, values_of(constants, fixed), strict=True))

    def is_undefined(node: Expr) -> bool:
        is_by_zero = node.op in (Op.DIVIDE, Op.MOD) and values.get(node.args[1]) == 0
        return is_by_zero or math.isnan(values.get(node, 0))

    undefined = set(filter(is_undefined, nodes))
    for place, formula in placed_formulas(model, with_terms=True) if undefined else ():
        if found := undefined.intersection(walk([formula])):
            undefined -= found  # reported where it was typed, and not at each use
            cause = say("{place}: divides by zero, or has no value", place=" ".join(place))
            yield place, cause


def unknown_limits(model: Model, chips: Iterable[Chip]) -> Iterator[tuple[Place, Phrase]]:
    """Limits that no chip has. Each is a slip, or one that its author means to give by hand."""
    known = {name.upper(): name for chip in chips for name in chip.facts}
    places = {name: Place("buffers", name) for name in model.buffers}
    places |= {a.default: Place("shape", a.name) for a in model.shape if isinstance(a.default, str)}
    for name, place in places.items():
        if name.upper() not in known:
            cause = say(
                "no chip has a limit named {name}: use one of {known}, or give it with each solve",
                name=name,
                known=", ".join(known.values()),
            )
            yield place, cause
