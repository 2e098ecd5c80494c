"""All that the search needs to know of a model. One plan serves many shapes."""

from collections.abc import Mapping
from functools import lru_cache

from dashboard.phrases import Message, say
from tiling_app.engine.expressions import Expr, ceil, number
from tiling_app.engine.model import Model
from tiling_app.engine.solver.expansion import LowerBounds
from tiling_app.engine.solver.facts import Facts
from tiling_app.engine.solver.idioms import Respelling
from tiling_app.engine.solver.intervals import Intervals
from tiling_app.engine.solver.kernel.state import doubles, integers
from tiling_app.engine.solver.separation import (
    Part,
    conditions_of,
    lanes_of,
    ordered_pairs,
    separate,
)
from tiling_app.engine.solver.tapes import Tapes


class Plan:
    """`values` has the shape, the constants, the limits, and the ends of each size's domain.

    A rough plan multiplies nothing out, so it is quick to make and its bounds are weaker. It
    serves one shape only.
    """

    def __init__(self, model: Model, values: Mapping[str, float], is_rough: bool) -> None:
        self.is_rough = is_rough
        facts = Facts(values)
        conditions = list(conditions_of(model))
        intervals = Intervals(model.searched_names, facts, ordered_pairs(model, conditions))
        self.lanes = list(lanes_of(model))
        self.parts, self.capacities = separate(model, self.lanes, conditions, intervals)
        batches = [
            formulas
            for part in self.parts
            for formulas in (self._exact(part), self._bounds(part, intervals))
        ]
        answers = {} if is_rough else facts.answers
        self.tapes = Tapes(model.searched_names, (each for each, *_ in answers), batches)
        checks = [
            entry
            for (formula, least, most), answer in answers.items()
            for entry in (self.tapes.scalars[formula], least, most, answer)
        ]
        self.fields = {  # of `State`
            "parts": len(self.parts),
            "sizes": len(model.searched),
            "lanes": len(self.lanes),
            "loads": len(self.capacities),
            "forks": integers([*(lane.fork for lane in self.lanes), 0]),
            "code": integers(self.tapes.code),
            "tapes": integers(self.tapes.tapes),
            "outputs": integers(self.tapes.outputs),
            "facts": doubles(checks),
            "fact_count": len(answers),
        }

    def subjects(self, part: Part) -> list[Message]:
        """What each output of a part's tapes stands for."""
        return [
            *(lane.pipe for lane in self.lanes),
            say("the sum of the pipes"),
            *(say("a shared buffer") for _ in part.loads),
            *(each.subject for each in part.conditions for _ in range(2)),
        ]

    def _exact(self, part: Part) -> list[Expr]:
        sides = (side for each in part.conditions for side in (each.left, each.right))
        return [*self._with_subtotal(part.lanes), *part.loads, *sides]

    def _bounds(self, part: Part, intervals: Intervals) -> list[Expr]:
        respelled, multiplied_out = Respelling(intervals), LowerBounds(intervals)

        def low(formula: Expr) -> Expr:
            return intervals[formula].low if self.is_rough else multiplied_out(respelled(formula))

        bounds = self._with_subtotal(list(map(low, part.lanes)))
        bounds += [ceil(low(load)) for load in part.loads]
        for _, left, right in part.conditions:
            bounds += [low(left), intervals[respelled(right)].high]
        return bounds

    def _with_subtotal(self, costs: list[Expr]) -> list[Expr]:
        """The subtotal adds up the pipes that are one lane each."""
        plain = [cost for cost, lane in zip(costs, self.lanes, strict=True) if not lane.fork]
        first, *others = plain or [number(0)]
        return [*costs, sum(others, first)]


@lru_cache(maxsize=32)
def known_plans(model: Model) -> list[Plan]:
    """For the caller to add to."""
    return []
