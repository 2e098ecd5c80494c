"""What a change does: to the text, to each version's rules, and to the findings on a trace."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.shortcuts import get_object_or_404

from dashboard.importing.importers import Changes
from dashboard.registry import Registry
from dashboard.ui.forms import is_id
from rules_app.engine.dataflow.changes import diff_dataflow_rules
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.diff import CountChange, EntryDiff, VersionDiff, diff_entries, diff_rulebooks
from rules_app.engine.lint import find_warnings
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Entry, RuleFinding, RulesInEffect
from rules_app.engine.versions import VersionPair
from rules_app.models import Revision
from rules_app.revisions import Proposal
from traces_app.models import StoredTrace

VERSIONS_SHOWN = 8
TRACES_OFFERED = 20

# The advisor fills these, so that the rules need not import it.
finding_comparers: Registry[
    Callable[[StoredTrace, RulesInEffect | None, RulesInEffect | None], list[CountChange]]
] = Registry("hooks")
block_comparers: Registry[
    Callable[[StoredTrace, Sequence[DataflowRule], Sequence[DataflowRule]], list[CountChange]]
] = Registry("hooks")


class FindingChanges(NamedTuple):
    pair: VersionPair | None  # None for the versions that the trace's report uses
    counts: list[CountChange]


@dataclass
class Preview:
    before: Rulebook
    after: Rulebook
    dataflow_before: Sequence[DataflowRule] = ()
    dataflow_after: Sequence[DataflowRule] = ()

    @classmethod
    def of_revision(cls, revision: Revision) -> "Preview":
        before = revision.previous or Revision(content=[])
        return cls(
            before.rulebook, revision.rulebook, before.dataflow_rules, revision.dataflow_rules
        )

    @classmethod
    def of_proposal(cls, head: Revision, proposal: Proposal) -> "Preview":
        dataflow = head.dataflow_rules if proposal.dataflow is None else proposal.dataflow
        return cls(head.rulebook, Rulebook(proposal.entries), head.dataflow_rules, dataflow)

    @cached_property
    def versions(self) -> list[VersionDiff]:
        return diff_rulebooks(self.before, self.after)

    @property
    def latest_versions(self) -> list[VersionDiff]:
        """A page shows only these, as a change repeats in every version that inherits it."""
        return self.versions[-VERSIONS_SHOWN:]

    @cached_property
    def changes(self) -> Changes:
        """Names the entries that differ, then the APIs and single patterns that come and go."""
        names: dict[str, list[str]] = defaultdict(list)
        for entry in self.entries:
            names[entry.kind].append(entry.label)
        canns: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for diff in self.versions:
            its_canns = dict.fromkeys(pair.cann for pair in diff.pairs)
            for rule in diff.rules:
                for kind, patterns in (("added", rule.added), ("removed", rule.removed)):
                    for pattern in patterns:
                        name = f"{rule.api}: {pattern}" if rule.kind == "changed" else rule.api
                        canns[kind, name] |= its_canns
        for (kind, name), versions in canns.items():
            names[kind].append(f"{name} (CANN {', '.join(versions)})")
        return Changes(**names)

    def removes_beyond(self, entries: Sequence[Entry]) -> bool:
        """Whether some version loses a pattern that `entries` do not contain."""
        known = {(c.api, text) for entry in entries for c in entry.changes for text in c.patterns}
        rules = (rule for diff in self.versions for rule in diff.rules)
        return any((rule.api, text) not in known for rule in rules for text in rule.removed)

    @cached_property
    def entries(self) -> list[EntryDiff]:
        return diff_entries(self.before.entries, self.after.entries) + self.dataflow

    @cached_property
    def dataflow(self) -> list[EntryDiff]:
        return diff_dataflow_rules(self.dataflow_before, self.dataflow_after)

    @cached_property
    def new_warnings(self) -> list[RuleFinding]:
        known = {warning.message for warning in find_warnings(self.before)}
        return [each for each in find_warnings(self.after) if each.message not in known]

    def findings(self, trace_id: int) -> FindingChanges:
        """At the trace's own versions or, if nothing changes there, at the latest that change."""
        stored = get_object_or_404(StoredTrace, pk=trace_id)
        if self.dataflow and not self.versions:
            rules = self.dataflow_before, self.dataflow_after
            return FindingChanges(
                None, [c for each in block_comparers for c in each(stored, *rules)]
            )

        def changes(cann: str, torch: str) -> list[CountChange]:
            before, after = (
                book.find(*book.fill_in(cann, torch)) if book.claims else None
                for book in (self.before, self.after)
            )
            return [c for compare in finding_comparers for c in compare(stored, before, after)]

        if (counts := changes(stored.cann, stored.torch)) or not self.versions:
            return FindingChanges(None, counts)
        pair = max((diff.pairs[-1] for diff in self.versions), key=lambda pair: pair.key)
        return FindingChanges(pair, changes(*pair))


def offered_traces(wanted: str) -> dict[str, str]:
    """Names by key: the wanted trace first, however old it is, and then the latest."""
    names = StoredTrace.objects.values_list("pk", "name")
    first = names.filter(pk=wanted) if is_id(wanted) else ()
    return {str(pk): name for pk, name in (*first, *names[:TRACES_OFFERED])}
