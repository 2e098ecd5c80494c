"""The values that are worth trying for each size."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from tiling_app.engine.arithmetic import values_of
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import MAX_SIZE, Divides, Model
from tiling_app.engine.ranges import search_ranges


def domains_of(model: Model, shape: Mapping[str, int]) -> dict[str, Sequence[int]]:
    """Of a size that must divide a known number, directly or not, only the divisors."""
    domains = search_ranges(model, shape)
    multiples = dict.fromkeys(domains, 0)
    links = []
    for each in model.constraints:
        if isinstance(each, Divides) and (name := each.divisor.name) in domains:
            if each.multiple.name in domains:
                links.append((name, each.multiple.name))
            elif each.multiple.symbols.isdisjoint(domains):
                (multiple,) = values_of((each.multiple,), {**fixed_values(model), **shape})
                if multiple.is_integer() and abs(multiple) <= MAX_SIZE:
                    multiples[name] = math.gcd(multiples[name], int(multiple))
    for divisor, parent in links * len(links):
        multiples[divisor] = math.gcd(multiples[divisor], multiples[parent])
    return {
        name: _divisors(multiples[name], sizes) if multiples[name] else sizes
        for name, sizes in domains.items()
    }


@lru_cache(maxsize=256)
def _divisors(multiple: int, sizes: Sequence[int]) -> list[int]:
    if len(sizes) <= math.isqrt(multiple):
        return [size for size in sizes if multiple % size == 0]
    small = [size for size in range(1, math.isqrt(multiple) + 1) if multiple % size == 0]
    return sorted(size for size in {*small, *(multiple // size for size in small)} if size in sizes)
