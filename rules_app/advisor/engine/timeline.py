"""One match, with the operators that ran around it."""

import numpy as np

from rules_app.advisor.engine.findings import rules_by_api
from rules_app.advisor.engine.report import Operator, Role, Timeline
from rules_app.advisor.engine.scanner import Scanner
from rules_app.engine.rules import RulesInEffect
from traces_app.engine.digest import NO_SITE, NO_STEP, Trace, Track

NEIGHBOURS = 8  # on each side
MAX_OPERATORS = 1000  # of a match, and inside one


def timeline(trace: Trace, rules: RulesInEffect, api: str, number: int) -> Timeline:
    """Raises IndexError if the API has no match of that number."""
    scanner = Scanner(trace)
    matches = scanner.of_rules(rules_by_api(rules).get(api, []))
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
