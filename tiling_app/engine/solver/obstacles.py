"""Why no tiling fits, found by solving easier models."""

import math
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from dashboard.phrases import say
from tiling_app.engine.evaluation import measure
from tiling_app.engine.expressions import Expr, number
from tiling_app.engine.formula_printer import Formulas
from tiling_app.engine.model import Model
from tiling_app.engine.solution import Obstacle
from tiling_app.engine.solver.search import Clock, search


def find_obstacles(
    model: Model, shape: Mapping[str, int], limits: Mapping[str, int], clock: Clock
) -> Iterator[Obstacle]:
    """Takes the buffers in turn, each at its least while those before it fit or were raised."""
    bare = replace(model, pipes={"none": number(0)}, buffers={})
    if _is_impossible(bare, shape, clock):
        yield _conflict(bare, shape, clock)
        return
    limits = dict(limits)
    earlier: dict[str, Expr] = {}
    for buffer, use in model.buffers.items():
        easier = replace(model, pipes={buffer: use}, buffers=earlier)
        outcome = search(easier, shape, limits, 1, clock)
        least = measure(easier, shape, outcome.tilings[0]).cost if outcome.tilings else math.inf
        if least > limits[buffer]:
            if not (outcome.is_proven and outcome.tilings):
                yield Obstacle("", say("time ran out before the whole cause was found"))
                return
            needed = math.ceil(least)
            message = say(
                "{name} needs at least {needed}, but its limit is {limit}",
                name=buffer,
                needed=needed,
                limit=limits[buffer],
            )
            yield Obstacle(buffer, message, limits[buffer], needed)
            limits[buffer] = needed
        earlier = earlier | {buffer: use}


def _conflict(model: Model, shape: Mapping[str, int], clock: Clock) -> Obstacle:
    """Drops each constraint without which the rest still cannot hold."""
    formulas = Formulas(model)
    for constraint in model.constraints:
        others = tuple(other for other in model.constraints if other is not constraint)
        if _is_impossible(fewer := replace(model, constraints=others), shape, clock):
            model = fewer
    text = "; ".join(map(formulas.constraint, model.constraints))
    message = say("no aligned sizes within their bounds satisfy: {constraints}", constraints=text)
    return Obstacle(text, message)


def _is_impossible(model: Model, shape: Mapping[str, int], clock: Clock) -> bool:
    outcome = search(model, shape, {}, 1, clock)
    return outcome.is_proven and not outcome.tilings
