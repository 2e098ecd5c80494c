"""Lists every feasible tiling of a part, one size at a time, if there are few enough."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tiling_app.engine.program import Floats, Indices, Values
from tiling_app.engine.solver.parts import Check, Part

# Past these, branch and bound is quicker.
MAX_TABLE_ROWS = 2**17
MAX_TABLE_NUMBERS = 2**21
MAX_GRID_CELLS = 2**20


class _Step(NamedTuple):
    name: str
    multiple: str | None  # an earlier size that this one divides
    check: Check  # the conditions that this size completes


def tabulate(part: Part, domains: Mapping[str, Floats], fixed: Values) -> Floats | None:
    """The part's candidates, or None if they are too many."""
    if len(domains) < len(part.names):
        return None
    table: dict[str, Floats] = {}
    count = 1
    for name, multiple, check in _steps(part):
        domain = domains[name]
        if multiple:
            pairs = _divisors(table[multiple], domain)
            if pairs is None or not check.can_take(len(pairs[1])):
                return None
            table = {known: sizes[pairs[0]] for known, sizes in table.items()} | {name: pairs[1]}
            if not (keep := check({**fixed, **table}, pairs[1].shape)).all():
                table = {known: sizes[keep] for known, sizes in table.items()}
        else:
            if count * len(domain) > MAX_GRID_CELLS or not check.can_take(count * len(domain)):
                return None
            grid = {known: sizes[:, None] for known, sizes in table.items()} | {name: domain}
            cells = np.flatnonzero(check({**fixed, **grid}, (count, len(domain))))
            if len(cells) > MAX_TABLE_ROWS:
                return None
            rows, choices = np.divmod(cells, len(domain))
            table = {known: sizes[rows] for known, sizes in table.items()} | {name: domain[choices]}
        count = len(table[name])
    if count * part.layout.height > MAX_TABLE_NUMBERS or not part.can_take(count):
        return None
    columns, feasible = part.candidates(np.array([table[name] for name in part.names]), fixed)
    return columns if feasible.all() else columns.compress(feasible, axis=1)


def _divisors(multiples: Floats, domain: Floats) -> tuple[Indices, Floats] | None:
    """Each pair of a row of `multiples` and a divisor of it from `domain`, found by a sieve."""
    counts = np.floor(multiples.max(initial=0) / domain).astype(np.intp)
    if counts.sum() > MAX_GRID_CELLS:
        return None
    owners, places = _runs(counts)
    products = domain[owners] * (places + 1)
    order = products.argsort()
    products, divisors = products[order], domain[owners[order]]
    starts = products.searchsorted(multiples)
    counts = products.searchsorted(multiples, side="right") - starts
    if counts.sum() > MAX_TABLE_ROWS:
        return None
    rows, places = _runs(counts)
    return rows, divisors[starts[rows] + places]


def _runs(counts: Indices) -> tuple[Indices, Indices]:
    """For counts of 2 and 3: 0 0 1 1 1, and 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


@lru_cache(maxsize=128)
def _steps(part: Part) -> list[_Step]:
    steps = []
    left = part.names.copy()
    while left:
        # Divisors come after their multiples, and last of all, as they are few whenever listed.
        name = min(
            left,
            key=lambda name: [
                any(link.divisor == name and link.multiple in left for link in part.links),
                any(link.divisor == name for link in part.links),
            ],
        )
        left.remove(name)
        link = next(
            (it for it in part.links if it.divisor == name and it.multiple not in left), None
        )
        completed = [
            (condition.left, condition.right)
            for condition in part.conditions
            if name in condition.symbols and condition.symbols.isdisjoint(left)
            if not (link and condition.link == link)
        ]
        steps.append(_Step(name, link.multiple if link else None, Check(completed)))
    return steps
