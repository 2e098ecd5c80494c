"""How a candidate tiling is held: as a column of numbers, with many columns to an array.

Its lines are the cost of each lane, a subtotal, every searched size, and its loads. A lane is a
pipe, or one argument of a pipe that is a max. The subtotal adds up the pipes that are one lane
each. A load is the use of a capacity that several parts share.

A part's columns are zero in the sizes of other parts. So a whole tiling is the sum of one column
from each part, and the least value in each line bounds all the columns together.
"""

from collections.abc import Sequence

from tiling_app.engine.expressions import Expr, Op, number, walk
from tiling_app.engine.model import Model
from tiling_app.engine.program import Floats

MAX_LANES = 8  # of one pipe


def maximands(formula: Expr) -> list[Expr]:
    """What a formula is the maximum of: itself, unless it is a max."""
    inner = walk([formula], lambda node: node.op is not Op.MAX)
    found = [arg for node in inner for arg in node.args if arg.op is not Op.MAX]
    return list(dict.fromkeys(found or [formula]))


class Layout:
    def __init__(self, model: Model, capacities: Sequence[Expr] = ()) -> None:
        self.capacities = capacities
        self.lanes: list[Expr] = []
        self.pipes: list[str] = []  # the pipe of each lane
        self.forks: list[slice] = []  # the lanes of each pipe that has several
        self._plain: list[int] = []
        for pipe, cost in model.pipes.items():
            lanes = maximands(cost)
            if 1 < len(lanes) <= MAX_LANES:
                self.forks.append(slice(len(self.lanes), len(self.lanes) + len(lanes)))
            else:
                lanes = [cost]
                self._plain.append(len(self.lanes))
            self.lanes += lanes
            self.pipes += [pipe] * len(lanes)
        self.subtotal = len(self.lanes)  # its line
        self.sizes = {name: self.subtotal + at for at, name in enumerate(model.searched_names, 1)}
        self.height = self.subtotal + 1 + len(self.sizes) + len(capacities)
        self.loads = slice(self.height - len(capacities), self.height)

    def with_subtotal(self, lanes: list[Expr]) -> list[Expr]:
        first, *others = [lanes[at] for at in self._plain] or [number(0)]
        return [*lanes, sum(others, first)]


def pairs(left: Floats, right: Floats) -> Floats:
    """Each column of one added to each of the other."""
    sums: Floats = left[:, :, None] + right[:, None, :]
    return sums.reshape(len(left), -1)
