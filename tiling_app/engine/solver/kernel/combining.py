"""Makes whole tilings out of one tiling from each part."""

import math

from tiling_app.engine.solver.kernel.floors import beside, following, table_of
from tiling_app.engine.solver.kernel.jit import jit
from tiling_app.engine.solver.kernel.ranking import add, copy, is_promising, offer, priority
from tiling_app.engine.solver.kernel.state import KIND, SAMPLE, TILING, State


@jit
def guess(s: State) -> None:
    """Finds good tilings to prune by: picks greedily, and then revises each pick in turn."""
    others, trial = s.spare, s.spare + s.width
    for turn in range(2 * s.parts - 1):
        part, picked = turn % s.parts, min(turn + 1, s.parts)
        pick, rests = s.picks + part * s.width, table_of(s, s.followers, picked - 1)
        copy(s, others, s.zero)
        for other in range(picked):
            if other != part:
                add(s, others, others, s.picks + other * s.width)
        row, lowest = s.firsts[part], math.inf
        while row >= 0:
            if s.rows[row + s.tail + KIND] in (TILING, SAMPLE):
                add(s, trial, others, row)
                rest = beside(s, rests, trial)
                if rest >= 0 and picked == s.parts:
                    offer(s, trial)
                score = priority(s, trial, rest) if rest >= 0 else math.inf
                if score < lowest:
                    lowest = score
                    copy(s, pick, row)
            row = following(s, row)
        if s.rows[pick + s.tail + KIND] not in (TILING, SAMPLE):
            return


@jit
def combine(s: State) -> bool:
    """Tries every promising choice, depth first. False if the budget ends; a new call goes on."""
    while s.depth:
        part = s.depth - 1
        row = s.cursors[part]
        if row < 0:
            s.depth -= 1
            continue
        s.cursors[part] = following(s, row)
        partial = s.partials + s.depth * s.width
        add(s, partial, partial - s.width, row)
        if is_promising(s, partial, beside(s, table_of(s, s.followers, part), partial)):
            if s.depth == s.parts:
                offer(s, partial)
            else:
                s.cursors[s.depth] = s.firsts[s.depth]
                s.depth += 1
        s.work += 50
        if s.work > s.budget:
            return False
    return True
