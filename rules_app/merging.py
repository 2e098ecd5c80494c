"""What a rule file would do to a rule set."""

from msgspec.structs import replace

from dashboard.accounts.models import User
from dashboard.phrases import say
from rules_app.engine.merge import merge, with_removed, without_local_edits
from rules_app.engine.provenance import Document, ExportMark, Upstream
from rules_app.engine.rules import Entry
from rules_app.models import Revision, RevisionQuerySet
from rules_app.revisions import Action, Proposal, author_name, refuse_errors


def propose_new_set(file: Document, file_name: str, user: User | None) -> Proposal:
    """All of an export from another installation counts as local edits."""
    if file.mark is None:
        upstream = Upstream(file.entries)
    else:
        origin = _exported_revision(file.mark, Revision.objects.all())
        upstream = Upstream(origin.merge_bases.vendor if origin else (), file, author_name(user))
    return Proposal(file.entries, upstream, Action.IMPORTED, file_name)


def propose_merge(
    head: Revision,
    file: Document,
    file_name: str,
    user: User | None,
    keep_removed: bool = False,
    replaces: Document | None = None,
) -> Proposal:
    """`replaces` is what the file's path held when it was last imported, if that is known."""
    local, upstream, author = head.rulebook.entries, head.merge_bases, author_name(user)
    base = _merge_base(head, file.mark, author, replaces)
    if file.entries == base or file == upstream.last_merged:
        return Proposal(local, upstream, Action.IMPORTED, file_name)

    entries, notes = merge(base, local, file.entries)
    refusal = say(
        "cannot be merged with the edits to {name}; edit those, or import it as a new rule set",
        name=head.rule_set,
    )
    refuse_errors(entries, refusal, file_name)
    if keep_removed:
        entries = with_removed(local, entries)
        refuse_errors(entries, refusal, file_name)
    upstream = replace(upstream, last_merged=file, merged_by=author)
    if file.mark is None:
        upstream = replace(upstream, vendor=without_local_edits(base, local, file.entries))
    return Proposal(entries, upstream, Action.IMPORTED, file_name, notes=notes.messages)


def _merge_base(
    head: Revision, mark: ExportMark | None, author: str, replaces: Document | None
) -> tuple[Entry, ...]:
    """A vendor's file is compared with the last one, and an export with what was exported."""
    upstream = head.merge_bases
    if mark is None:
        return upstream.vendor
    # An export that is edited a second time is compared with the first edit. Another user's copy
    # is not: it lacks that edit, but did not undo it.
    for earlier in (replaces, upstream.last_merged if upstream.merged_by == author else None):
        if earlier and earlier.mark == mark:
            return earlier.entries
    origin = _exported_revision(mark, Revision.objects.filter(rule_set=head.rule_set))
    return origin.rulebook.entries if origin else upstream.vendor


def _exported_revision(mark: ExportMark, revisions: RevisionQuerySet) -> Revision | None:
    candidates = revisions.filter(number=mark.revision).order_by("pk")
    return next((each for each in candidates if each.as_export().mark == mark), None)
