"""What calibration may change in a model."""

import re

from msgspec.structs import replace

from dashboard.names import unused_name
from tiling_app.engine.expressions import Expr, Op, number, substitute, symbol, walk
from tiling_app.engine.model import Model

SCALE = "time_scale"
MAX_FITTED_NUMBERS = 48


def unscaled(model: Model) -> tuple[Model, float]:
    """The model without the time scale of an earlier calibration, and that scale, or else 1."""
    costs = model.pipes.values()
    if SCALE not in model.coefficients or any(
        cost.op is not Op.MULTIPLY or cost.args[0] is not symbol(SCALE) for cost in costs
    ):
        return model, 1.0
    pipes = {name: cost.args[1] for name, cost in model.pipes.items()}
    bare = replace(model, pipes=pipes, coefficients=model.coefficients.copy())
    if any(SCALE in formula.symbols for formula in (*bare.formulas, *model.terms.values())):
        return model, 1.0
    return bare, bare.coefficients.pop(SCALE)


def scaled(model: Model, scale: float) -> tuple[Model, str]:
    """The model with its costs in the unit of the times, and the name of that factor."""
    model, factor = _with_coefficient(model, SCALE, scale)
    pipes = {name: factor * cost for name, cost in model.pipes.items()}
    return replace(model, pipes=pipes), factor.name


def fittable(model: Model) -> Model:
    """A model of equal costs, with coefficients by which each pipe can get faster or slower.

    If it names no coefficient, as ATT C++ cannot, the fractional numbers of its pipes become some.
    """
    if not model.coefficients:
        nodes = walk(model.pipes.values())
        rates = [node for node in nodes if node.op is Op.NUMBER and not node.value.is_integer()]
        named: dict[Expr, Expr] = {}
        for count, rate in enumerate(rates[:MAX_FITTED_NUMBERS], 1):
            model, named[rate] = _with_coefficient(model, f"c{count}", rate.value)
        model = replace(
            model,
            pipes={name: substitute(cost, named) for name, cost in model.pipes.items()},
            terms={name: substitute(term, named) for name, term in model.terms.items()},
        )
    free = set(free_coefficients(model))
    for pipe, cost in model.pipes.items():
        if not _has_factor(cost, free):
            model, factor = _with_coefficient(model, re.sub(r"\W", "_", f"scale_{pipe}"), 1.0)
            model = replace(model, pipes=model.pipes | {pipe: factor * cost})
    return model


def free_coefficients(model: Model) -> list[str]:
    """Those that only pipes use. Times say nothing about what fits in a buffer."""
    sides = (side for constraint in model.constraints for side in constraint.operands)
    deciding = (*model.buffers.values(), *sides, *(axis.upper for axis in model.searched))
    fixed = {name for formula in deciding for name in formula.symbols}
    used = {name for cost in model.pipes.values() for name in cost.symbols}
    return [name for name in model.coefficients if name in used - fixed]


def _with_coefficient(model: Model, stem: str, value: float) -> tuple[Model, Expr]:
    taken = {*model.shape_names, *model.searched_names, *model.terms, *model.constants}
    name = unused_name(stem, taken | model.coefficients.keys(), "_")
    return replace(model, coefficients=model.coefficients | {name: value}), symbol(name)


def _has_factor(cost: Expr, free: set[str]) -> bool:
    """Whether every term of the cost is multiplied or divided by a free coefficient."""
    has: dict[Expr, bool] = {}
    for node in walk([cost]):
        args = [has[arg] for arg in node.args]
        if node.op in (Op.MULTIPLY, Op.DIVIDE):
            has[node] = any(args)
        elif node.op in (Op.ADD, Op.SUBTRACT, Op.MIN, Op.MAX):
            has[node] = all(args)
        else:
            has[node] = node.name in free or node is number(0)
    return has[cost]
