"""One match, with the operators that ran around it."""

from typing import Literal

import msgspec
import numpy as np

from rules_app.engine.advice.scanner import Scanner
from rules_app.engine.rules import Rule
from rules_app.engine.traces.digest import NO_SITE, NO_STEP, Trace, Track
from rules_app.engine.traces.origins import CallSite

NEIGHBOURS = 8  # on each side
MAX_OPERATORS = 1000  # of a match, and inside one

Role = Literal["matched", "inside", "around"]


class Operator(msgspec.Struct, frozen=True):
    name: str
    start: int  # from the start of the match
    host: int
    device: int | None
    site: CallSite | None
    role: Role


class Timeline(msgspec.Struct, frozen=True):
    number: int
    match_count: int
    rank: str
    thread: str
    step: int | None
    site: CallSite | None
    operators: tuple[Operator, ...]  # by start


def timeline(trace: Trace, rules: list[Rule], number: int) -> Timeline:
    """Raises IndexError if the rules have no match of that number."""
    scanner = Scanner(trace)
    matches = scanner.of_rules(rules)
    position, match = scanner.nth(matches, number)
    rank, track = scanner.tracks[position]
    (start,), (end,) = match
    origin = int(track.starts[start])

    def operators(of: Track, first: int, last: int, role: Role) -> list[Operator]:
        return [
            Operator(
                trace.names[of.names[at]],
                int(of.starts[at]) - origin,
                int(of.host[at]),
                None if of.device is None else int(of.device[at]),
                trace.sites[NO_SITE if of.sites is None else of.sites[at]],
                role,
            )
            for at in range(max(first, 0), min(last, len(of.names), first + MAX_OPERATORS))
        ]

    shown = operators(track, start, end, "matched")
    # An optimizer's step is one event; what surrounds and fills it are its thread's operators.
    position, ((start,), (end,)) = scanner.operators_during(position, match) or (position, match)
    around = scanner.tracks[position][1]
    if around is not track:
        shown += operators(around, start, end, "inside")
    shown += operators(around, start - NEIGHBOURS, start, "around")
    shown += operators(around, end, end + NEIGHBOURS, "around")

    step = int(rank.step_numbers(np.array([origin]))[0])
    sites = scanner.site_numbers(matches)
    return Timeline(
        number,
        len(sites),
        rank.label,
        track.thread,
        None if step == NO_STEP else step,
        trace.sites[sites[number - 1]],
        tuple(sorted(shown, key=lambda operator: operator.start)),
    )
