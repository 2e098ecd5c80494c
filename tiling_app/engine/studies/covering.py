"""Set cover: a few rows of a Boolean table that together are true in every column."""

import numpy as np

from tiling_app.engine.program import Flags


class OutOfTimeError(Exception):
    pass


def cover(table: Flags, most: int, seconds: float) -> list[int] | None:
    """The indices of at most `most` such rows, or None if it is proven that there are none."""
    if not table.any(axis=0).all():
        return None
    packed = np.ascontiguousarray(np.packbits(table, axis=1))
    rows = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]
    chosen = _greedy(table[rows], most)
    if chosen is None and most > 1:
        rows = rows[_undominated(table[rows])]
        chosen = _exact(table[rows], most, seconds)
    return None if chosen is None else [int(rows[at]) for at in chosen]


def _greedy(table: Flags, most: int) -> list[int] | None:
    chosen: list[int] = []
    while table.shape[1] and len(chosen) < most:
        chosen.append(int(table.sum(axis=1).argmax()))
        table = table[:, ~table[chosen[-1]]]
    return None if table.shape[1] else chosen


def _undominated(table: Flags) -> list[int]:
    """The rows whose true columns are not a subset of another row's."""
    packed = np.packbits(table, axis=1)
    kept, left = [], np.argsort(-table.sum(axis=1), kind="stable")
    while len(left):
        kept.append(int(left[0]))
        left = left[(packed[left] & ~packed[left[0]]).any(axis=1)]
    return kept


def _exact(table: Flags, most: int, seconds: float) -> list[int] | None:
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import

    ones = np.ones(len(table))
    found = milp(
        np.zeros(len(table)),
        integrality=ones,
        bounds=Bounds(0, 1),
        constraints=[LinearConstraint(table.T, lb=1), LinearConstraint(ones, ub=most)],
        options={"time_limit": max(seconds, 0.01)},
    )
    if found.x is not None:
        return [int(at) for at in np.flatnonzero(found.x > 0.5)]
    if found.status == 2:  # infeasible
        return None
    raise OutOfTimeError
