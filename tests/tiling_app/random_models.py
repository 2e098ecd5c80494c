"""Small random cost models, and their answers by exhaustive search with an evaluator of its own."""

import itertools
from functools import cache, reduce
from operator import add

import numpy as np

from tiling_app.engine.expressions import (
    Op,
    apply,
    ceil,
    choose,
    floor,
    log,
    maximum,
    minimum,
    number,
    symbol,
)
from tiling_app.engine.model import (
    AtMost,
    Divides,
    Model,
    SearchedAxis,
    ShapeAxis,
    faults,
    powers_of_two,
)

COMPARISONS = [Op.LESS, Op.AT_MOST, Op.EQUAL, Op.UNEQUAL]
OPERATIONS = {
    Op.ADD: lambda a, b: a + b,
    Op.SUBTRACT: lambda a, b: a - b,
    Op.MULTIPLY: lambda a, b: a * b,
    Op.DIVIDE: lambda a, b: a / b,
    Op.POWER: lambda a, b: np.power(a, b) + 0 * a * b,
    Op.MOD: lambda a, b: a % b,
    Op.MIN: np.minimum,
    Op.MAX: np.maximum,
    Op.CEIL: np.ceil,
    Op.FLOOR: np.floor,
    Op.ABS: np.abs,
    Op.LOG: np.log,
    Op.LESS: lambda a, b: np.heaviside(b - a, 0),
    Op.AT_MOST: lambda a, b: np.heaviside(b - a, 1),
    Op.EQUAL: lambda a, b: 1 - np.sign(abs(a - b)),
    Op.UNEQUAL: lambda a, b: np.sign(abs(a - b)),
    Op.IF: lambda c, a, b: np.where(np.isnan(c), np.nan, np.where(c != 0, a, b)),
}


def evaluator(values):
    @cache
    def value(node):
        if not node.args:
            return np.asarray(values[node.name] if node.name else node.value, dtype=float)
        with np.errstate(all="ignore"):
            result = OPERATIONS[node.op](*map(value, node.args))
        return np.where(np.isfinite(result), result, np.nan)

    return value


def random_formula(rng, names, depth, risky=False):
    """If risky, it may have no value in places."""
    if depth == 0:
        leaves = [*map(symbol, names * 3), symbol("M"), number(rng.choice([1, 2, 7, 0.1, 2.5]))]
        return rng.choice(leaves)
    a, b = (random_formula(rng, names, rng.randrange(depth), risky) for _ in range(2))
    size = symbol(rng.choice(names))
    forms = [
        a + b,
        a * b,
        a / size,
        a / (abs(b) + 0.3),
        ceil(symbol("M") / size) * a,
        ceil(symbol("N") / size) * (size * 0.7 + a),
        maximum(1, 8 / size) * a,
        maximum(a, b),
        minimum(a, b),
        a - b,
        (size - rng.randrange(12)) ** 2,
        abs(a - b),
        a % size,
        floor(a / 3),
        log(abs(a) + 1),
        size**-0.5 * a,
        number(1.1) ** size,
        choose(apply(rng.choice(COMPARISONS), size, rng.choice([6, symbol("N"), a])), a, b),
        choose(size % 3 - 1, a / (size % 3 - 1), b) * size,
    ]
    if risky:
        forms += [a / (b - 3), a % (b - 4), log(a - 1), (a - 2) ** 0.5, (a - 6) ** -1, a ** (b % 3)]
    return rng.choice(forms)


def random_load(rng, names):
    a, b = (symbol(rng.choice(names)) for _ in range(2))
    return rng.choice([a * b, 3 * a + b, ceil(symbol("M") / a), a * ceil(symbol("N") / b), a % 5])


def random_problem(rng, risky=False):
    names = [f"x{index}" for index in range(rng.randint(1, 5))]
    most = {1: 200, 2: 60, 3: 24, 4: 12, 5: 8}[len(names)]
    axes = []
    for name in names:
        align = rng.choice([1, 1, 2, 3, 4])
        upper = number(rng.randint(most // 3, most) * align - 0.5)
        listed = tuple(sorted(rng.sample(range(align, 2 * most * align, align), most)))
        values = rng.choice([(), (), (), (), listed, powers_of_two(align)])
        axes.append(SearchedAxis(name, upper, align, values=values))
    cuts = sorted(rng.randint(0, len(names)) for _ in range(rng.randint(0, 3)))
    groups = [names[a:b] for a, b in zip([0, *cuts], [*cuts, len(names)], strict=True) if a < b]

    def cost():
        terms = (
            random_formula(rng, rng.choice(groups), 3, risky) for _ in range(rng.randint(1, 4))
        )
        terms = (abs(term) if rng.random() < 0.8 else term for term in terms)
        return reduce(add, terms) * rng.choice([1, 1, 0.3, symbol("N")])

    constraints = []
    for group in rng.choices([*groups, *groups, names], k=rng.randint(0, 3)):
        a, b = (symbol(rng.choice(group)) for _ in range(2))
        other = random_formula(rng, group, 2, risky)
        options = [Divides(a, b), Divides(a, b), Divides(a, symbol("M")), AtMost(a, b)]
        constraints.append(rng.choice([*options, AtMost(a + b, other), Divides(a, b + 2)]))
    buffers = {
        name: maximum(*(random_formula(rng, group, 2, risky) for group in groups))
        for name in ("UB", "L1")[: rng.randint(0, 2)]
    }
    limits = {name: rng.choice([2, 30, 100, 400]) for name in buffers}
    for name in ("L0A", "L0C")[: rng.choice([0, 0, 1, 2])]:
        buffers[name] = reduce(add, (random_load(rng, group) for group in groups))
        limits[name] = rng.randint(20, 80) * len(groups)
    model = Model(
        name="random",
        shape=(ShapeAxis("M"), ShapeAxis("N")),
        searched=tuple(rng.sample(axes, len(axes))),
        pipes={
            f"P{index}": cost() if rng.random() < 0.8 else maximum(cost(), cost())
            for index in range(rng.randint(1, 3))
        },
        buffers=buffers,
        constraints=tuple(constraints),
    )
    shape = {"M": rng.choice([12, 36, 60, 97]), "N": rng.randint(1, 50)}
    assert not faults(model)
    return model, shape, limits


def rounded(costs):
    """To 37 significant bits, with halves away from zero."""
    fractions, exponents = np.frexp(costs)
    return np.ldexp(np.sign(fractions) * np.floor(abs(fractions) * 2**37 + 0.5), exponents - 37)


def sizes_of(axis, upper):
    for size in axis.values or itertools.count(axis.align, axis.align):
        yield size
        if size >= upper:
            return


def exhaustive(model, shape, limits, count):
    """The best tilings in order, and whether anything is NaN at a feasible tiling."""
    domains = [list(sizes_of(axis, evaluator(shape)(axis.upper))) for axis in model.searched]
    sizes = np.array([grid.ravel() for grid in np.meshgrid(*domains)])
    value = evaluator(shape | dict(zip(model.searched_names, sizes, strict=True)))
    zeros = np.zeros(sizes.shape[1])
    excesses = [value(use) - limits[name] for name, use in model.buffers.items()] + [
        value(each.left) - value(each.right)
        if isinstance(each, AtMost)
        else abs(value(each.multiple % each.divisor))
        for each in model.constraints
    ]
    excesses = np.array([zeros, *(zeros + excess for excess in excesses)])
    pipes = np.array([zeros + value(pipe) for pipe in model.pipes.values()])
    feasible = ~(excesses > 0).any(axis=0)
    is_undefined = np.isnan(np.vstack([pipes, excesses])[:, feasible]).any()
    sizes, pipes = sizes[:, feasible], pipes[:, feasible]
    order = np.lexsort([*sizes[::-1], rounded(pipes.sum(axis=0)), rounded(pipes.max(axis=0))])
    best = [
        dict(zip(model.searched_names, sizes[:, at].tolist(), strict=True)) for at in order[:count]
    ]
    return best, is_undefined
