"""What a rule file would do to a rule set. A local edit never comes to count as the vendor's."""

from django.utils.translation import gettext as _
from msgspec.structs import replace

from dashboard.accounts.models import User
from rules_app.engine.merge import merge, without_local_edits
from rules_app.engine.provenance import Document, ExportMark, Upstream
from rules_app.engine.rules import Entry
from rules_app.models import Revision, RevisionQuerySet
from rules_app.revisions import Action, Proposal, author_name, refuse_errors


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
    base = _base(head, file, author)
    if file.entries == base or file == upstream.last_merged:
        return Proposal(local, upstream, Action.IMPORTED, file_name)

    entries, notes = merge(base, local, file.entries)
    refuse_errors(
        entries,
        _("cannot be merged with the edits to %(name)s; edit those, or import it as a new rule set")
        % {"name": head.rule_set},
        file_name,
    )
    upstream = replace(upstream, last_merged=file, merged_by=author)
    if file.mark is None:
        upstream = replace(upstream, vendor=without_local_edits(base, local, file.entries))
    return Proposal(entries, upstream, Action.IMPORTED, file_name, notes=notes)


def _base(head: Revision, file: Document, author: str) -> tuple[Entry, ...]:
    """What the file was made from."""
    upstream = head.merge_bases
    if file.mark is None:
        return upstream.vendor
    # Someone else's copy of the same export lacks their edits, but did not undo them.
    if (last := upstream.last_merged) and (last.mark, upstream.merged_by) == (file.mark, author):
        return last.entries
    origin = _origin(file.mark, Revision.objects.filter(rule_set=head.rule_set))
    return origin.rulebook.entries if origin else upstream.vendor


def _origin(mark: ExportMark, revisions: RevisionQuerySet) -> Revision | None:
    candidates = revisions.filter(number=mark.revision).order_by("pk")
    return next((each for each in candidates if each.as_export().mark == mark), None)
