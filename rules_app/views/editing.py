"""The admin's own views: each shows what a change would do before it is saved."""

from contextlib import AbstractContextManager, nullcontext

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from dashboard.accounts.access import signed_in_user
from dashboard.files.problems import InputError
from dashboard.ui.forms import posted
from rules_app import revisions
from rules_app.engine.rules import Change
from rules_app.forms.dataflow import DataflowForm
from rules_app.forms.entry import EntryForm
from rules_app.forms.rule_sets import MergeForm
from rules_app.models import Revision, RuleEntry, RuleSet
from rules_app.preview import Preview, offered_traces
from rules_app.revisions import Proposal


def edit_entry(request: HttpRequest, rule_set: RuleSet, pk: int | None) -> HttpResponse:
    with _current(request, rule_set) as rule_set:
        head = rule_set.head
        row = get_object_or_404(rule_set.entries, pk=pk) if pk else None
        form = EntryForm(posted(request), head, row, _drafts(request, row))
        if _is_saving(request) and form.is_valid():
            _save(request, rule_set, form.proposal)
            position = row.position if row else len(head.rulebook.entries)
            return redirect(rule_set.entries.get(position=position))

    title = _("Edit %(entry)s") % {"entry": row} if row else _("Add a CANN release")
    return _render(
        request,
        "rules/admin/entry_preview.html"
        if "_preview" in request.POST
        else "rules/admin/entry.html",
        head,
        form.proposal if form.is_valid() else None,
        title=title,
        form=form,
        row=row,
    )


def edit_dataflow(request: HttpRequest, rule_set: RuleSet) -> HttpResponse:
    with _current(request, rule_set) as rule_set:
        head = rule_set.head
        form = DataflowForm(posted(request), head, request.GET.get("api", ""))
        if _is_saving(request) and form.is_valid():
            _save(request, rule_set, form.proposal)
            return redirect("rules:dataflow", rule_set.slug)
    is_preview = "_preview" in request.POST
    template = "rules/admin/entry_preview.html" if is_preview else "rules/admin/dataflow.html"
    proposal = form.proposal if form.is_valid() else None
    return _render(request, template, head, proposal, title=_("Dataflow rules"), form=form)


def delete_entry(request: HttpRequest, rule_set: RuleSet, pk: int) -> HttpResponse:
    proposal, problems = None, []
    with _current(request, rule_set) as rule_set:
        row = get_object_or_404(rule_set.entries, pk=pk)
        try:
            proposal = revisions.propose_deletion(rule_set.head, row)
        except InputError as error:
            problems = error.problems
        if proposal and _is_confirmed(request, rule_set.head):
            _save(request, rule_set, proposal)
            return redirect(rule_set)
    title = _("Delete %(entry)s") % {"entry": row}
    template = "rules/admin/delete.html"
    return _render(request, template, rule_set.head, proposal, title=title, problems=problems)


def merge_file(request: HttpRequest, rule_set: RuleSet) -> HttpResponse:
    with _current(request, rule_set) as rule_set:
        user = signed_in_user(request)
        form = MergeForm(posted(request), request.FILES or None, rule_set.head, user)
        if form.is_valid() and _is_confirmed(request, rule_set.head):
            return redirect(_save(request, rule_set, form.proposal) or rule_set)
    proposal = form.proposal if form.is_valid() else None
    title = _("Merge a newer file")
    return _render(
        request, "rules/admin/merge.html", rule_set.head, proposal, title=title, form=form
    )


def _is_saving(request: HttpRequest) -> bool:
    return "_save" in request.POST and "_preview" not in request.POST


def _current(request: HttpRequest, rule_set: RuleSet) -> AbstractContextManager[RuleSet]:
    """A preview takes no lock, as one is asked for at each pause in typing."""
    return revisions.locked(rule_set.slug) if _is_saving(request) else nullcontext(rule_set)


def _is_confirmed(request: HttpRequest, head: Revision) -> bool:
    """Whether the user agreed to the preview as it stands, and not to an outdated one."""
    is_current = request.POST.get("revision") == str(head.number)
    if _is_saving(request) and not is_current:
        message = _("%(author)s changed the rules meanwhile. Check the preview again.")
        messages.warning(request, message % {"author": head.byline})
    return _is_saving(request) and is_current


def _save(request: HttpRequest, rule_set: RuleSet, proposal: Proposal) -> Revision | None:
    revision = revisions.commit(rule_set, proposal, signed_in_user(request))
    if revision:
        values = {"number": revision.number, "summary": revision.summary}
        messages.success(request, _("Saved as revision %(number)d: %(summary)s.") % values)
    else:
        messages.info(request, _("Nothing changed, so there is no new revision."))
    return revision


def _drafts(request: HttpRequest, row: RuleEntry | None) -> list[Change]:
    """The row that a link filled in, or a blank one for a new entry."""
    query = request.GET
    if row and "pattern" not in query:
        return []
    patterns = tuple(query.getlist("pattern"))
    return [Change(query.get("section", "aten"), "add", query.get("api", ""), patterns)]


def _render(
    request: HttpRequest, template: str, head: Revision, proposal: Proposal | None, **extra: object
) -> HttpResponse:
    traces = offered_traces(request.POST.get("trace") or request.GET.get("trace", ""))
    trace = next(iter(traces), None)
    preview = Preview.of_proposal(head, proposal) if proposal else None
    context = admin.site.each_context(request) | {
        "is_nav_sidebar_enabled": False,
        "head": head,
        "subtitle": None,
        "proposal": proposal,
        "preview": preview,
        "traces": traces,
        "findings": preview.findings(int(trace))
        if preview and (preview.versions or preview.dataflow) and trace
        else None,
    }
    return render(request, template, context | extra)
