"""What a plan assumes about a shape."""

import math
from collections.abc import Mapping

from tiling_app.engine.arithmetic import compute
from tiling_app.engine.expressions import Expr, symbol, walk

TINIEST = math.ulp(0.0)


class Facts:
    """Answers questions about formulas at one shape, and records each answer.

    A plan learns of the shape in no other way, so it holds for every shape with the same answers.
    """

    def __init__(self, values: Mapping[str, float]) -> None:
        self.answers: dict[tuple[Expr, float, float], bool] = {}
        self._values = {symbol(name): float(value) for name, value in values.items()}

    def lies(self, formula: Expr, least: float = -math.inf, most: float = math.inf) -> bool:
        """Whether it has a value, and that is in the range."""
        if formula not in self._values:
            for node in walk([formula], self._values.__contains__):
                self._values[node] = compute(node, self._values)
        answer = least <= self._values[formula] <= most
        if formula.symbols:
            self.answers[formula, least, most] = answer
        return answer

    def is_positive(self, formula: Expr) -> bool:
        return self.lies(formula, TINIEST)

    def is_negative(self, formula: Expr) -> bool:
        return self.lies(formula, most=-TINIEST)
