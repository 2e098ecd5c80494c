from tiling_app.engine.solver.facts import Facts
from tiling_app.engine.solver.intervals import Intervals, high_name, low_name
from tiling_app.engine.solver.plans import known_plans


def ends(box):
    lows = {low_name(name): low for name, (low, _) in box.items()}
    return lows | {high_name(name): high for name, (_, high) in box.items()}


def intervals_over(box, shape):
    return Intervals(box, Facts(shape | ends(box)))


def parts_of(model):
    """The names in each part, of a model that has been solved."""
    return [part.names for part in known_plans(model)[0].parts]
