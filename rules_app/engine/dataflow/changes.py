"""How two lists of dataflow rules differ. A rule is known by its API."""

from collections.abc import Sequence

from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.dataflow.writer import write_dataflow_rule
from rules_app.engine.diff import EntryDiff, diff_text

Rules = Sequence[DataflowRule]


def by_api(rules: Rules) -> dict[str, DataflowRule]:
    return {rule.api: rule for rule in rules}


def changed_apis(before: Rules, after: Rules) -> list[str]:
    old, new = by_api(before), by_api(after)
    return [api for api in new | old if old.get(api) != new.get(api)]


def diff_dataflow_rules(before: Rules, after: Rules) -> list[EntryDiff]:
    def text(rules: Rules, api: str) -> str:
        rule = by_api(rules).get(api)
        return write_dataflow_rule(rule) if rule else ""

    apis = changed_apis(before, after)
    return [diff_text(api, text(before, api), text(after, api)) for api in apis]


def without_change(before: Rules, after: Rules, now: Rules) -> list[DataflowRule] | None:
    """`now`, with the change from `before` to `after` undone. None if a later one is in the way."""
    changed = changed_apis(before, after)
    if set(changed) & set(changed_apis(after, now)):
        return None
    if list(now) == list(after):
        return list(before)
    old = by_api(before)
    rules = by_api(now) | {api: old[api] for api in changed if api in old}
    return [rule for api, rule in rules.items() if api in old or api not in changed]
