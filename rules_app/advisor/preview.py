"""How an edit of the rules would change the findings on a stored trace."""

from typing import TYPE_CHECKING

from rules_app.advisor.models import StoredTrace
from rules_app.engine.advice.versions import fill_in_versions
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.versions import VersionPair

if TYPE_CHECKING:
    from rules_app.engine.advice.compare import CountChange

OFFERED = 20


def recent_traces() -> list[tuple[int, str]]:
    return list(StoredTrace.objects.values_list("pk", "name")[:OFFERED])


def finding_changes(
    trace_id: int, before: Rulebook, after: Rulebook, pair: VersionPair | None = None
) -> list["CountChange"]:
    """With no `pair`, each side uses the versions that the trace's report would."""
    # The admin loads this module as Django starts, which need not wait for NumPy.
    from rules_app.engine.advice.compare import compare_rules

    stored = StoredTrace.objects.get(pk=trace_id)
    old, new = (
        book.find(*(pair or fill_in_versions(book, stored.setup))) if book.claims else None
        for book in (before, after)
    )
    return compare_rules(stored.load(), old, new)
