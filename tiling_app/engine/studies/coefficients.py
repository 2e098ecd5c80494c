"""What calibration may change in a model."""

import re

import msgspec

from dashboard.names import unused_name
from tiling_app.engine.expressions import Expr, Op, substitute, symbol, walk
from tiling_app.engine.model import Model

SCALE = "time_scale"
MAX_LIFTED = 48


def with_coefficients(model: Model) -> tuple[Model, str]:
    """An equal model that has something to fit, and the name of its factor from cost to time.

    A model that names no coefficient, as ATT C++ cannot, gets a factor for each pipe, and a name
    for each fractional number in the pipes.
    """
    if SCALE in model.coefficients and all(map(_is_scaled, model.pipes.values())):
        return model, SCALE
    taken = {*model.shape_names, *model.searched_names, *model.terms, *model.constants}
    taken |= model.coefficients.keys()

    def fresh(stem: str) -> Expr:
        name = unused_name(stem, taken, "_")
        taken.add(name)
        return symbol(name)

    scale = fresh(SCALE)
    lifted: dict[Expr, Expr] = {}
    factors: dict[str, Expr] = {}
    if not model.coefficients:
        lifted = {rate: fresh(f"c{n}") for n, rate in enumerate(_rates(model)[:MAX_LIFTED], 1)}
        if len(model.pipes) > 1:
            factors = {pipe: fresh(re.sub(r"\W", "_", f"scale_{pipe}")) for pipe in model.pipes}
    pipes = {name: substitute(cost, lifted) for name, cost in model.pipes.items()}
    pipes |= {name: factor * pipes[name] for name, factor in factors.items()}
    added = {each.name: 1.0 for each in (scale, *factors.values())}
    added |= {name.name: rate.value for rate, name in lifted.items()}
    changed = msgspec.structs.replace(
        model,
        pipes={name: scale * cost for name, cost in pipes.items()},
        terms={name: substitute(term, lifted) for name, term in model.terms.items()},
        coefficients=model.coefficients | added,
    )
    return changed, scale.name


def free_coefficients(model: Model) -> list[str]:
    """Times say nothing of what fits, so a coefficient that decides that is left as it is."""
    sides = (side for constraint in model.constraints for side in constraint.operands)
    deciding = (*model.buffers.values(), *sides, *(axis.upper for axis in model.searched))
    fixed = {name for formula in deciding for name in formula.symbols}
    used = {name for cost in model.pipes.values() for name in cost.symbols}
    return [name for name in model.coefficients if name in used - fixed]


def _is_scaled(cost: Expr) -> bool:
    return cost.op is Op.MULTIPLY and cost.args[0] is symbol(SCALE)


def _rates(model: Model) -> list[Expr]:
    nodes = walk(model.pipes.values())
    return [node for node in nodes if node.op is Op.NUMBER and not node.value.is_integer()]
