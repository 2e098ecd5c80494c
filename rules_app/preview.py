"""What a change does: to the text, to each version's rules, and to the findings on a trace."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.shortcuts import get_object_or_404

from dashboard.registry import Registry
from rules_app.engine.diff import CountChange, EntryDiff, VersionDiff, diff_entries, diff_rulebooks
from rules_app.engine.lint import find_warnings
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Defect, RulesInEffect
from rules_app.engine.versions import VersionPair
from rules_app.models import Revision
from traces_app.models import StoredTrace

VERSIONS_SHOWN = 8
TRACES_OFFERED = 20

# The advisor fills this, so that the rules need not import it.
finding_comparers: Registry[
    Callable[[StoredTrace, RulesInEffect | None, RulesInEffect | None], list[CountChange]]
] = Registry("hooks")


class FindingChanges(NamedTuple):
    pair: VersionPair | None  # None for the versions that the trace's report uses
    counts: list[CountChange]


@dataclass
class Preview:
    before: Rulebook
    after: Rulebook

    @classmethod
    def of_revision(cls, revision: Revision) -> "Preview":
        previous = revision.previous
        return cls(previous.rulebook if previous else Rulebook([]), revision.rulebook)

    @cached_property
    def versions(self) -> list[VersionDiff]:
        return diff_rulebooks(self.before, self.after)

    @property
    def latest_versions(self) -> list[VersionDiff]:
        """What a page has room for: each version repeats what it inherits."""
        return self.versions[-VERSIONS_SHOWN:]

    @property
    def diminished_apis(self) -> list[str]:
        """Those that lose a pattern in some version."""
        return list(dict.fromkeys(r.api for diff in self.versions for r in diff.rules if r.removed))

    @cached_property
    def entries(self) -> list[EntryDiff]:
        return diff_entries(self.before.entries, self.after.entries)

    @cached_property
    def new_warnings(self) -> list[Defect]:
        known = {warning.message for warning in find_warnings(self.before)}
        return [each for each in find_warnings(self.after) if each.message not in known]

    def findings(self, trace_id: int) -> FindingChanges:
        """If the trace's own versions see no change, it tries the latest pair that changes."""
        stored = get_object_or_404(StoredTrace, pk=trace_id)

        def changes(cann: str, torch: str) -> list[CountChange]:
            before, after = (
                book.find(*book.fill_in(cann, torch)) if book.claims else None
                for book in (self.before, self.after)
            )
            return [
                each for compare in finding_comparers for each in compare(stored, before, after)
            ]

        if (counts := changes(stored.cann, stored.torch)) or not self.versions:
            return FindingChanges(None, counts)
        pair = max((diff.pairs[-1] for diff in self.versions), key=lambda pair: pair.key)
        return FindingChanges(pair, changes(*pair))


def offered_traces() -> dict[str, str]:
    """The names of those that a change can be tried on, by key."""
    recent = StoredTrace.objects.values_list("pk", "name")[:TRACES_OFFERED]
    return {str(pk): name for pk, name in recent}
