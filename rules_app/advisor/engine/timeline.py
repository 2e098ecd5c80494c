"""One match, with the operators that ran around it."""

import numpy as np
from msgspec.structs import replace

from rules_app.advisor.engine.findings import weigh
from rules_app.advisor.engine.options import DEFAULT_OPTIONS, Options
from rules_app.advisor.engine.report import Operator, Role, Timeline
from rules_app.advisor.engine.scanner import Scanner
from rules_app.engine.matching import Spans
from rules_app.engine.rules import RulesInEffect
from traces_app.engine.digest import NO_SITE, NO_STEP, Trace, Track

NEIGHBOURS = 8  # on each side
MAX_OPERATORS = 1000  # of a match, and inside one


def timeline(
    trace: Trace,
    rules: RulesInEffect | None,
    api: str,
    number: int,
    options: Options = DEFAULT_OPTIONS,
) -> Timeline:
    """Raises IndexError if the API has no match of that number."""
    scanner = Scanner(trace)
    ledger = weigh(scanner, rules, options)
    rows = ledger.rows_of(api)
    if number < 1:
        raise IndexError(number)
    position, members = ledger.members(rows[number - 1])
    rank, track = scanner.tracks[position]
    match = Spans(members[:1], members[-1:] + 1)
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

    shown = [
        operator if at in members else replace(operator, role="around")
        for at, operator in enumerate(operators(track, start, end, "matched"), start)
    ]
    # An optimizer's step is one event; what surrounds and fills it are its thread's operators.
    position, ((start,), (end,)) = scanner.operators_during(position, match) or (position, match)
    around = scanner.tracks[position][1]
    if around is not track:
        shown += operators(around, start, end, "inside")
    shown += operators(around, start - NEIGHBOURS, start, "around")
    shown += operators(around, end, end + NEIGHBOURS, "around")

    step = int(rank.step_numbers(np.array([origin]))[0])
    return Timeline(
        number,
        len(rows),
        rank.label,
        track.thread,
        None if step == NO_STEP else step,
        trace.sites[ledger.columns["site"][rows[number - 1]]],
        tuple(sorted(shown, key=lambda operator: operator.start)),
    )
