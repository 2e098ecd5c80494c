"""What advice depends on, beyond the trace and the name rules."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from dashboard.phrases import Phrase
from rules_app.engine.dataflow.loading import built_in_rules
from rules_app.engine.dataflow.rules import DataflowRule

# Given an API, a chip ("" for any), a dtype and whether gradients flow: why it cannot be used.
Objector = Callable[[str, str, str | None, bool], Phrase | None]


@dataclass(frozen=True)
class Options:
    rules: tuple[DataflowRule, ...] = ()  # a team's own
    built_in: bool = True  # if false, the built-in rules only judge matches of name patterns
    chip: str = ""  # by default, the trace's
    objection: Objector | None = None

    @property
    def all_rules(self) -> tuple[DataflowRule, ...]:
        """In the order in which they are tried."""
        own = {rule.api for rule in self.rules}
        rest = (rule for rule in built_in_rules() if rule.api not in own)
        return *self.rules, *(r if self.built_in else replace(r, checks_only=True) for r in rest)


DEFAULT_OPTIONS = Options()
