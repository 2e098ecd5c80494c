"""What a rule file would do to a rule set. A local edit never comes to count as the vendor's."""

from msgspec.structs import replace

from dashboard.accounts.models import User
from dashboard.phrases import Phrase, say
from rules_app.engine.merge import merge, without_local_edits
from rules_app.engine.provenance import Document, ExportMark, Upstream, made_from
from rules_app.engine.rules import Entry
from rules_app.models import Revision, RevisionQuerySet
from rules_app.revisions import Action, Proposal, author_name, refuse_errors

EARLIER_FILES = 20  # how far back the file that another was made from is looked for


def propose_new_set(file: Document, file_name: str, user: User | None) -> Proposal:
    """Of an export from another installation, nothing is known to be the vendor's."""
    if file.mark is None:
        upstream = Upstream(file.entries)
    else:
        origin = _origin(file.mark, Revision.objects.all())
        upstream = Upstream(origin.merge_bases.vendor if origin else (), file, author_name(user))
    return Proposal(file.entries, upstream, Action.IMPORTED, file_name)


def propose_merge(head: Revision, file: Document, file_name: str, user: User | None) -> Proposal:
    local, upstream, author = head.rulebook.entries, head.merge_bases, author_name(user)
    if file.mark is None:
        base, remarks = _base_of_unmarked(head, file)
    else:
        base, remarks = _base_of_export(head, file.mark, author), []
    if file.entries == base or file == upstream.last_merged:
        return Proposal(local, upstream, Action.IMPORTED, file_name)

    entries, notes = merge(base, local, file.entries)
    refusal = say(
        "cannot be merged with the edits to {name}; edit those, or import it as a new rule set",
        name=head.rule_set,
    )
    refuse_errors(entries, refusal, file_name)
    upstream = replace(upstream, last_merged=file, merged_by=author)
    if file.mark is None:
        upstream = replace(upstream, vendor=without_local_edits(base, local, file.entries))
    return Proposal(entries, upstream, Action.IMPORTED, file_name, notes=[*remarks, *notes])


def _base_of_unmarked(head: Revision, file: Document) -> tuple[tuple[Entry, ...], list[Phrase]]:
    """The last file may have been a copy that was edited by hand, and this one the vendor's."""
    latest = head.merge_bases.vendor
    imports = head.rule_set.revisions.standing_imports().defer("content")[:EARLIER_FILES]
    earlier = {revision.number: revision.merge_bases.vendor for revision in imports}
    if (number := made_from(file.entries, latest, earlier)) is None:
        return latest, []
    note = say(
        "This seems made from the file of revision {number}, so what later files changed is kept",
        number=number,
    )
    return earlier[number], [note]


def _base_of_export(head: Revision, mark: ExportMark, author: str) -> tuple[Entry, ...]:
    upstream = head.merge_bases
    # Someone else's copy of the same export lacks their edits, but did not undo them.
    if (last := upstream.last_merged) and (last.mark, upstream.merged_by) == (mark, author):
        return last.entries
    origin = _origin(mark, Revision.objects.filter(rule_set=head.rule_set))
    return origin.rulebook.entries if origin else upstream.vendor


def _origin(mark: ExportMark, revisions: RevisionQuerySet) -> Revision | None:
    candidates = revisions.filter(number=mark.revision).order_by("pk")
    return next((each for each in candidates if each.as_export().mark == mark), None)
