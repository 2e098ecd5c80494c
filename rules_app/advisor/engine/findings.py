"""From a trace and a rulebook to a report."""

from collections import defaultdict
from collections.abc import Sequence

from dashboard.progress import Progress, no_progress
from rules_app.advisor.engine.ledger import Ledger
from rules_app.advisor.engine.options import DEFAULT_OPTIONS, Options
from rules_app.advisor.engine.report import Cost, PatternCost, Report, Upgrade
from rules_app.advisor.engine.scanner import Scanner, cost_of
from rules_app.advisor.engine.synchronisations import find_synchronisations
from rules_app.advisor.engine.uncovered import find_uncovered
from rules_app.advisor.engine.weighing import Weighing
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.diff import CountChange
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Rule, RulesInEffect
from rules_app.engine.versions import VersionPair
from traces_app.engine.digest import NO_STEP, Trace
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.versions import version_key


def advise(
    trace: Trace,
    book: Rulebook,
    versions: VersionPair,
    progress: Progress = no_progress,
    options: Options = DEFAULT_OPTIONS,
) -> Report:
    rules = book.in_effect(*versions) if book.claims else None
    scanner = Scanner(trace)
    progress(0, 2, "name patterns")
    apis = rules_by_api(rules) if rules else {}
    patterns = {api: _pattern_costs(scanner, its_rules) for api, its_rules in apis.items()}
    named = {api: scanner.cost(scanner.of_rules(its_rules)) for api, its_rules in apis.items()}
    progress(1, 2, "dataflow rules")
    ledger = weigh(scanner, rules, options)
    weighing, details = ledger.weighing, trace.details
    findings = ledger.findings(patterns)
    upgrades = _upgrades(scanner, book, rules, named, weighing.rules) if rules else ()
    return Report(
        rules=rules.used if rules else None,
        notices=trace.notices,
        total=_total(trace, in_steps_only=False),
        total_in_steps=_total(trace, in_steps_only=True),
        steps=trace.step_numbers,
        ranks=tuple(rank.label for rank in trace.ranks),
        step_runs=sum(len(rank.steps) for rank in trace.ranks),
        elapsed=trace.elapsed,
        has_device_time=trace.has_device_time,
        has_call_sites=trace.has_call_sites,
        findings=findings,
        upgrades=upgrades,
        # Last, so that what a newer CANN has a rule for counts as covered too.
        uncovered=find_uncovered(scanner, weighing),
        matches=tuple(
            PatternCost(api, pattern, cost)
            for api in sorted(patterns, key=lambda api: (-named[api].host, api))
            for pattern, cost in patterns[api].items()
        ),
        refuted=ledger.refuted(),
        synchronisations=find_synchronisations(trace, list(weighing.threads.values())),
        evidence=(
            "dataflow"
            if details and details.has_dataflow
            else ("shapes" if weighing.has_shapes else "names")
        ),
        chip=weighing.target.chip,
    )


def weigh(scanner: Scanner, rules: RulesInEffect | None, options: Options) -> Ledger:
    apis = rules_by_api(rules) if rules else {}
    named = {api: scanner.of_rules(its_rules) for api, its_rules in apis.items()}
    return Ledger(Weighing(scanner, named, options))


def count_blocks(trace: Trace, rules: Sequence[DataflowRule]) -> dict[str, int]:
    """What these dataflow rules advise by themselves, for the preview of an edit."""
    ledger = weigh(Scanner(trace), None, Options(tuple(rules), built_in=False))
    return {rule.api: count for rule in rules if (count := len(ledger.rows_of(rule.api)))}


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


def _upgrades(
    scanner: Scanner,
    book: Rulebook,
    today: RulesInEffect,
    costs: dict[str, Cost],
    facts: dict[str, DataflowRule],
) -> tuple[Upgrade, ...]:
    """What each later CANN finds beyond all earlier ones, so that no gain is listed twice."""
    best = dict(costs)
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
            if (rule := facts.get(api)) and (rule.retired or (rule.forms and not rule.checks_only)):
                continue  # it is no gain, or its dataflow rule has found it already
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
