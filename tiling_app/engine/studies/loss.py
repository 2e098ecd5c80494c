from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from tiling_app.engine.program import Floats

Cost = TypeVar("Cost", float, "Floats")


def loss(cost: Cost, best: Cost) -> Cost:
    """How far a cost is above the best, relative to the best. If that is 0, the cost itself."""
    share: Cost = (cost - best) / (abs(best) + (best == 0))
    return share
