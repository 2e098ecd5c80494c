"""From a trace and a rulebook to a report."""

from collections import Counter, defaultdict

import numpy as np

from dashboard.progress import Progress, no_progress
from rules_app.advisor.engine.report import Cost, Finding, Report, Upgrade
from rules_app.advisor.engine.scanner import Scanner, cost_of
from rules_app.advisor.engine.uncovered import find_uncovered
from rules_app.engine.diff import CountChange
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Rule, RulesInEffect
from rules_app.engine.versions import VersionPair
from traces_app.engine.digest import NO_STEP, Trace
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers
from traces_app.engine.versions import version_key

MAX_SITES_LISTED = 50


def advise(
    trace: Trace, book: Rulebook, versions: VersionPair, progress: Progress = no_progress
) -> Report:
    rules = book.in_effect(*versions)
    scanner = Scanner(trace)
    apis = rules_by_api(rules)
    findings = []
    for done, (api, its_rules) in enumerate(apis.items()):
        progress(done, len(apis) + 1, api)
        if finding := _finding(scanner, api, its_rules):
            findings.append(finding)
    upgrades = _upgrades(scanner, book, rules, findings)
    return Report(
        rules=rules.used,
        notices=trace.notices,
        total=_total(trace, in_steps_only=False),
        total_in_steps=_total(trace, in_steps_only=True),
        steps=trace.step_numbers,
        ranks=tuple(rank.label for rank in trace.ranks),
        step_runs=sum(len(rank.steps) for rank in trace.ranks),
        elapsed=trace.elapsed,
        has_device_time=trace.has_device_time,
        has_call_sites=trace.has_call_sites,
        findings=tuple(sorted(findings, key=lambda found: (-found.cost.host, found.api))),
        upgrades=upgrades,
        # Last, so that what a newer CANN has a rule for counts as covered too.
        uncovered=find_uncovered(scanner),
    )


def compare_rules(
    trace: Trace, before: RulesInEffect | None, after: RulesInEffect | None
) -> list[CountChange]:
    """The patterns whose count differs."""
    scanner = Scanner(trace)
    old, new = (
        {
            (api, pattern): cost.count
            for api, its_rules in (rules_by_api(rules) if rules else {}).items()
            for pattern, cost in _pattern_costs(scanner, its_rules).items()
        }
        for rules in (before, after)
    )
    changes = (CountChange(*key, old.get(key, 0), new.get(key, 0)) for key in sorted(old | new))
    return [change for change in changes if change.before != change.after]


def rules_by_api(rules: RulesInEffect) -> dict[str, list[Rule]]:
    """An API may have a rule in more than one section."""
    by_api = defaultdict(list)
    for rule in rules.rules:
        by_api[rule.api].append(rule)
    return by_api


def _pattern_costs(scanner: Scanner, rules: list[Rule]) -> dict[str, Cost]:
    costs: dict[str, Cost] = {}
    for rule in rules:
        for pattern in dict.fromkeys(rule.patterns):
            if matches := scanner.of_pattern(rule.section, pattern):
                costs[pattern] = costs.get(pattern, Cost()) + scanner.cost(matches)
    return costs


def _finding(scanner: Scanner, api: str, rules: list[Rule]) -> Finding | None:
    matches = scanner.of_rules(rules)
    if not matches:
        return None
    per_rank: dict[str, Cost] = {}
    for at, spans in matches.items():
        label = scanner.tracks[at][0].label
        per_rank[label] = per_rank.get(label, Cost()) + scanner.cost({at: spans})
    steps = scanner.step_numbers(matches)
    host, device = scanner.times(matches)
    sites = scanner.by_site(matches)
    return Finding(
        api=api,
        cost=sum(per_rank.values(), Cost()),
        patterns=_pattern_costs(scanner, rules),
        in_steps=cost_of(host[steps != NO_STEP], device[steps != NO_STEP]),
        per_step=_per_step(scanner.trace, steps),
        per_rank=per_rank,
        sites=tuple(sites[:MAX_SITES_LISTED]),
        site_count=len(sites),
        costliest_match=int(host.argmax()) + 1,
    )


def _per_step(trace: Trace, steps: Integers) -> dict[int, float]:
    """`steps` has each match's step number. A count is averaged over the ranks that ran it."""
    runs = Counter(step.number for rank in trace.ranks for step in rank.steps)
    numbers, counts = (each.tolist() for each in np.unique_counts(steps[steps != NO_STEP]))
    return {
        step: count / runs[step] if count % runs[step] else count // runs[step]
        for step, count in zip(numbers, counts, strict=True)
    }


def _upgrades(
    scanner: Scanner, book: Rulebook, today: RulesInEffect, findings: list[Finding]
) -> tuple[Upgrade, ...]:
    """What each later CANN finds beyond all earlier ones, so that no gain is listed twice."""
    best = {finding.api: finding.cost for finding in findings}
    seen = {(rule.api, rule.patterns) for rule in today.rules}
    upgrades = []
    for cann in book.cann_versions:
        if version_key(cann) <= version_key(today.asked.cann):
            continue
        gains = []
        for api, rules in rules_by_api(book.in_effect(cann, today.asked.torch)).items():
            if seen >= (keys := {(api, rule.patterns) for rule in rules}):
                continue
            seen |= keys
            cost, before = scanner.cost(scanner.of_rules(rules)), best.get(api, Cost())
            if (cost.host, cost.count) > (before.host, before.count):
                gains.append(Upgrade(cann, api, cost - before))
                best[api] = cost
        upgrades += sorted(gains, key=lambda upgrade: -upgrade.gain.host)
    return tuple(upgrades)


def _total(trace: Trace, in_steps_only: bool) -> Cost:
    total = Cost()
    for rank, track in trace.tracks:
        if track.section == OPERATOR_SECTION:
            rows = rank.step_numbers(track.starts) != NO_STEP if in_steps_only else slice(None)
            total += cost_of(track.host[rows], None if track.device is None else track.device[rows])
    return total
