from http import HTTPStatus

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Query, Schema, Status, UploadedFile
from ninja.errors import HttpError

from dashboard.accounts.access import signed_in_user
from dashboard.api.forms import validated
from rules_app import revisions
from rules_app.api import schemas
from rules_app.api.routing import router
from rules_app.engine.reports import Json
from rules_app.forms.dataflow import DataflowForm
from rules_app.forms.entry import EntryForm, conflict_message, posted_data
from rules_app.forms.rule_sets import MergeForm, NewRuleSetForm
from rules_app.models import Revision, RuleEntry, RuleSet
from rules_app.preview import Preview
from rules_app.revisions import Proposal


class Options(Schema):
    dry_run: bool = False
    trace: int | None = None  # a stored trace, whose findings are compared


@router.post("/rule-sets", response={201: schemas.RuleSetOut})
def create_rule_set(request: HttpRequest, body: schemas.RuleSetIn) -> Status[Revision]:
    data = validated(NewRuleSetForm(body.model_dump())).cleaned_data
    rule_set = revisions.create_copy(data["name"], data["copy_of"], signed_in_user(request))
    return Status(201, rule_set.head)


@router.patch("/rule-sets/{slug:slug}", response=schemas.RuleSetOut)
def rename_rule_set(request: HttpRequest, slug: str, body: schemas.NameIn) -> Revision:
    with revisions.locked(slug) as rule_set:
        return validated(NewRuleSetForm(body.model_dump(), instance=rule_set)).save().head


@router.delete("/rule-sets/{slug:slug}", response={204: None})
def delete_rule_set(request: HttpRequest, slug: str) -> None:
    get_object_or_404(RuleSet, slug=slug).delete()


@router.post("/rule-sets/{slug:slug}/default", response=schemas.RuleSetOut)
def choose_default_rule_set(request: HttpRequest, slug: str) -> Revision:
    revisions.make_default(get_object_or_404(RuleSet, slug=slug))
    return RuleSet.objects.get(slug=slug).head


@router.post("/rule-sets/{slug:slug}/entries", response=schemas.OutcomeOut)
def add_rule_entry(
    request: HttpRequest, slug: str, body: schemas.EntryIn, options: Query[Options]
) -> Json:
    with revisions.locked(slug) as rule_set:
        return _apply(request, rule_set, _propose(rule_set, None, body), options)


@router.put("/rule-sets/{slug:slug}/entries/{int:pk}", response=schemas.OutcomeOut)
def replace_rule_entry(
    request: HttpRequest, slug: str, pk: int, body: schemas.EntryIn, options: Query[Options]
) -> Json:
    with revisions.locked(slug) as rule_set:
        row = _unchanged_since(rule_set, pk, body.revision)
        return _apply(request, rule_set, _propose(rule_set, row, body), options)


@router.delete("/rule-sets/{slug:slug}/entries/{int:pk}", response=schemas.OutcomeOut)
def delete_rule_entry(
    request: HttpRequest, slug: str, pk: int, revision: int, options: Query[Options]
) -> Json:
    with revisions.locked(slug) as rule_set:
        row = _unchanged_since(rule_set, pk, revision)
        return _apply(request, rule_set, revisions.propose_deletion(rule_set.head, row), options)


@router.put("/rule-sets/{slug:slug}/dataflow", response=schemas.OutcomeOut)
def replace_dataflow_rules(
    request: HttpRequest, slug: str, body: schemas.DataflowIn, options: Query[Options]
) -> Json:
    """To read them, export with `format=dataflow`."""
    with revisions.locked(slug) as rule_set:
        form = DataflowForm(body.model_dump(), rule_set.head)
        if not form.is_valid() and form.conflict:
            raise HttpError(HTTPStatus.CONFLICT, str(form.non_field_errors()[0]))
        return _apply(request, rule_set, validated(form).proposal, options)


@router.post("/rule-sets/{slug:slug}/merge", response=schemas.OutcomeOut)
def merge_rule_file(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    options: Query[Options],
    keep_removed: bool = False,
) -> Json:
    """Merges a newer rule file, and keeps local edits. `dry_run` shows what it would remove."""
    with revisions.locked(slug) as rule_set:
        data, user = {"keep_removed": keep_removed}, signed_in_user(request)
        form = validated(MergeForm(data, {"file": file}, rule_set.head, user))
        return _apply(request, rule_set, form.proposal, options)


@router.post("/rule-sets/{slug:slug}/revisions/{int:number}/revert", response=schemas.OutcomeOut)
def revert_rule_revision(request: HttpRequest, slug: str, number: int) -> Json:
    return schemas.outcome_of(revisions.revert(slug, number, signed_in_user(request)))


@router.post("/rule-sets/{slug:slug}/revisions/{int:number}/restore", response=schemas.OutcomeOut)
def restore_removed_rules(request: HttpRequest, slug: str, number: int) -> Json:
    """Brings back what that revision removed, and keeps what it added."""
    return schemas.outcome_of(revisions.restore(slug, number, signed_in_user(request)))


def _unchanged_since(rule_set: RuleSet, pk: int, number: int) -> RuleEntry:
    row = get_object_or_404(rule_set.entries, pk=pk)
    if row.changed_in.number > number:
        raise HttpError(HTTPStatus.CONFLICT, conflict_message(row))
    return row


def _propose(rule_set: RuleSet, row: RuleEntry | None, body: schemas.EntryIn) -> Proposal:
    data = posted_data(body.as_entry()) | {"revision": body.revision, "comment": body.comment}
    form = EntryForm(data, rule_set.head, row)
    form.rows.is_valid()  # adds the errors that involve several rows
    for each in form.rows:
        validated(each)
    return validated(form).proposal


def _apply(request: HttpRequest, rule_set: RuleSet, proposal: Proposal, options: Options) -> Json:
    preview = Preview.of_proposal(rule_set.head, proposal)
    user = signed_in_user(request)
    revision = None if options.dry_run else revisions.commit(rule_set, proposal, user)
    return schemas.outcome(preview, proposal.notes, revision, options.trace)
