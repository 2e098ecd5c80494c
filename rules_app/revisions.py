"""Every change to a rule set goes through here, and becomes a revision."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import slugify
from msgspec.structs import replace

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.names import normalise, unused_name
from dashboard.phrases import Phrase, say
from rules_app.engine.align import align
from rules_app.engine.dataflow.changes import changed_apis, without_change
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.dataflow.writer import canonical as canonical_rule
from rules_app.engine.lint import find_errors
from rules_app.engine.loading import checked
from rules_app.engine.merge import merge, with_removed
from rules_app.engine.provenance import Upstream
from rules_app.engine.rules import Entry
from rules_app.engine.writer import canonical
from rules_app.models import Revision, RuleEntry, RuleSet

Action = Revision.Action

SLUG_LENGTH = 80


class Proposal(NamedTuple):
    """A revision that is not stored yet, and so can be previewed."""

    entries: Sequence[Entry]
    upstream: Upstream
    action: Action
    subject: str = ""
    comment: str = ""
    notes: Sequence[Phrase] = ()
    dataflow: Sequence[DataflowRule] | None = None  # None leaves them as they are


@contextmanager
def locked(slug: str) -> Iterator[RuleSet]:
    """The rule set as it is now. Nobody else changes it until the block ends."""
    with transaction.atomic():
        yield get_object_or_404(RuleSet.objects.select_for_update(), slug=slug)


def commit(rule_set: RuleSet, proposal: Proposal, user: User | None) -> Revision | None:
    """Call it within `locked`. If nothing would change, there is no revision."""
    entries = tuple(map(canonical, checked(proposal.entries).entries))
    head = rule_set.revisions.first()
    kept = head.dataflow_rules if head else ()
    dataflow = kept if proposal.dataflow is None else tuple(proposal.dataflow)
    proposed = entries, proposal.upstream, dataflow
    if head and (head.rulebook.entries, head.merge_bases, kept) == proposed:
        return None
    rule_set.head = rule_set.revisions.create(
        number=head.number + 1 if head else 1,
        author=author_name(user),
        action=proposal.action,
        subject=proposal.subject,
        comment=proposal.comment,
        notes=msgspec.to_builtins(proposal.notes),
        content=msgspec.to_builtins(entries),
        upstream=msgspec.to_builtins(proposal.upstream),
        dataflow=msgspec.to_builtins(dataflow),
    )
    if dataflow != kept:  # importing their file again would now undo this, so it must ask
        RuleSet.objects.filter(pk=rule_set.pk).update(dataflow_location="")
    _sync_entry_rows(rule_set.head)
    return rule_set.head


def author_name(user: User | None) -> str:
    return user.get_username() if user else ""


def _sync_entry_rows(revision: Revision) -> None:
    """Makes the RuleEntry rows match a new revision. An edited entry keeps its row."""
    rows = RuleEntry.objects.filter(rule_set=revision.rule_set).in_bulk()
    entries = dict(enumerate(revision.rulebook.entries))
    keys = align({pk: row.value for pk, row in rows.items()}, entries)
    RuleEntry.objects.filter(pk__in=rows.keys() - keys.values()).delete()
    for position, entry in entries.items():
        row = rows[keys[position]] if position in keys else RuleEntry(rule_set=revision.rule_set)
        if not row.pk or row.value != entry:
            row.content, row.changed_in = msgspec.to_builtins(entry), revision
            texts = (text for change in entry.changes for text in (change.api, *change.patterns))
            row.search_text = " ".join(map(normalise, (entry.label, *texts)))
        elif row.position == position:
            continue
        row.position = position
        row.save()


@transaction.atomic
def create(name: str, proposal: Proposal, user: User | None, source: str = "") -> RuleSet:
    stem = slugify(name.replace(".", "-"))[:SLUG_LENGTH] or "rules"
    taken = set(RuleSet.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slug = unused_name(stem, taken)
    rule_set = RuleSet.objects.create(name=name, slug=slug, source=source)
    commit(rule_set, proposal, user)
    return rule_set


def create_copy(name: str, original: RuleSet | None, user: User | None) -> RuleSet:
    """A copy remembers the vendor's file too, so that a newer one can be merged into it."""
    if original is None:
        return create(name, Proposal((), Upstream(), Action.CREATED), user)
    head = original.head
    proposal = Proposal(head.rulebook.entries, head.merge_bases, Action.COPIED, str(head))
    return create(name, proposal._replace(dataflow=head.dataflow_rules), user)


def make_default(rule_set: RuleSet) -> None:
    RuleSet.objects.filter(pk=rule_set.pk).update(chosen_at=timezone.now())


def propose_dataflow(
    head: Revision, rules: Sequence[DataflowRule], action: Action, comment: str = ""
) -> Proposal:
    rules = list(map(canonical_rule, rules))
    subject = ", ".join(changed_apis(head.dataflow_rules, rules))
    entries = head.rulebook.entries
    return Proposal(entries, head.merge_bases, action, subject, comment, dataflow=rules)


def propose_deletion(head: Revision, row: RuleEntry) -> Proposal:
    book = head.rulebook
    entries = [entry for at, entry in enumerate(book.entries) if at != row.position]
    # Lint misses this if the id is shared: the children would silently get the other parent.
    is_parent = book.positions[row.value.unique_id] == row.position
    if is_parent and (heirs := [e.label for e in entries if row.value.unique_id in e.parent_ids]):
        message = say(
            "These entries inherit from it, so give them another parent first: {entries}",
            entries="; ".join(heirs),
        )
        raise InputError(message)
    return Proposal(entries, head.merge_bases, Action.DELETED, row.value.label)


def revert(slug: str, number: int, user: User) -> Revision:
    """Undoes all of one revision and keeps the later ones, or refuses if they are in the way."""
    with locked(slug) as rule_set:
        head, undone = rule_set.head, get_object_or_404(rule_set.revisions, number=number)
        if (before := undone.previous) is None:
            raise InputError(say("The first revision has nothing before it to go back to."))
        now = head.rulebook.entries
        entries, notes = merge(undone.rulebook.entries, now, before.rulebook.entries)
        refusal = say("Later changes depend on this one. Revert those first.")
        dataflow = without_change(before.dataflow_rules, undone.dataflow_rules, head.dataflow_rules)
        if notes.overruled or dataflow is None:
            raise InputError(refusal)
        refuse_errors(entries, refusal)
        if head != undone and _unordered(entries) == _unordered(now):
            entries = now  # the merge only reordered things, which reverts nothing
        upstream = _upstream_without(undone.merge_bases, before.merge_bases, head.merge_bases)
        proposal = Proposal(
            entries,
            upstream,
            Action.REVERTED,
            f"r{number}",
            notes=notes.messages,
            dataflow=dataflow,
        )
        if (revision := commit(rule_set, proposal, user)) is None:
            raise InputError(say("Later changes have already undone or replaced this one."))
        file = undone.merge_bases.latest_file
        if undone.action == Action.IMPORTED and file == rule_set.file_at_location:
            # Otherwise importing that path again would do nothing.
            rule_set.location_content = msgspec.to_builtins(before.merge_bases.latest_file)
            rule_set.save(update_fields=["location_content"])
        return revision


def _unordered(entries: Sequence[Entry]) -> set[object]:
    return {
        (
            *map(frozenset, (entry.cann, entry.torch, entry.section_parents.items())),
            (entry.unique_id, entry.parent_id),
            frozenset((c.section, c.verb, c.api, frozenset(c.patterns)) for c in entry.changes),
        )
        for entry in entries
    }


def restore(slug: str, number: int, user: User) -> Revision:
    """Brings back, as a local edit, what one revision removed. What it added stays."""
    with locked(slug) as rule_set:
        head, remover = rule_set.head, get_object_or_404(rule_set.revisions, number=number)
        before = remover.previous.rulebook.entries if remover.previous else ()
        after = remover.rulebook.entries
        entries, notes = merge(after, head.rulebook.entries, with_removed(before, after))
        refuse_errors(entries, say("What it removed clashes with the rules as they are now."))
        upstream = head.merge_bases
        proposal = Proposal(entries, upstream, Action.RESTORED, f"r{number}", notes=notes.messages)
        if revision := commit(rule_set, proposal, user):
            return revision
        raise InputError(say("Nothing that this revision removed is still missing."))


def _upstream_without(undone: Upstream, before: Upstream, now: Upstream) -> Upstream:
    """An import that is reverted is forgotten, so that it can be made again."""
    if now == undone:
        return before
    return replace(now, vendor=before.vendor) if now.vendor == undone.vendor else now


def refuse_errors(entries: Sequence[Entry], message: Phrase, file_name: str = "") -> None:
    if errors := find_errors(entries):
        causes = (message, *(error.message for error in errors))
        raise InputError.of(Problem(cause, file_name) for cause in causes)
