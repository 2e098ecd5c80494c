from typing import Literal

import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja.pagination import paginate

from dashboard.accounts.access import public_query, standard
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import filtered, validated
from dashboard.phrases import in_english
from rules_app import exports
from rules_app.api import schemas
from rules_app.api.routing import router
from rules_app.engine.diff import RuleDiff, diff_sections
from rules_app.engine.lint import find_warnings
from rules_app.engine.operators import OperatorRule, rules_for_operator
from rules_app.engine.overview import build_matrix, build_tree
from rules_app.engine.reports import Json, in_effect_json
from rules_app.engine.rules import RulesInEffect
from rules_app.filters import RevisionFilters, RuleSetFilters
from rules_app.forms.queries import PlaygroundForm
from rules_app.models import Revision
from rules_app.selection import find_revision

YAML_RESPONSE = {"responses": {200: {"content": {exports.YAML: {"schema": {"type": "string"}}}}}}


def _in_effect(revision: Revision, cann: str, torch: str) -> RulesInEffect:
    return revision.rulebook.in_effect(*revision.rulebook.fill_in(cann, torch))


@router.get("/rule-sets", response=list[schemas.RuleSetOut])
@paginate
def list_rule_sets(request: HttpRequest, q: str = "") -> QuerySet[Revision]:
    return filtered(RuleSetFilters({"q": q}, Revision.objects.heads()))


@router.get("/rule-sets/{slug:slug}", response=schemas.RuleSetOut)
def get_rule_set(request: HttpRequest, slug: str) -> Revision:
    return find_revision(slug)


@router.get("/rule-sets/{slug:slug}/entries", response=schemas.EntryTreeOut)
def list_rule_entries(request: HttpRequest, slug: str, revision: int | None = None) -> Json:
    """The inheritance tree: each entry, followed by its descendants."""
    shown = find_revision(slug, revision)
    keys = shown.entry_keys()
    return {
        "revision": shown.number,
        "entries": [
            msgspec.to_builtins(node.entry)
            | {"id": keys.get(node.at), "position": node.at, "parent_position": node.parent}
            | {"differences": node.diffs}
            for node in build_tree(shown.rulebook)
        ],
        "warnings": in_english(find_warnings(shown.rulebook)),
    }


@router.get("/rule-sets/{slug:slug}/rules", response=schemas.RulesInEffectOut)
def rules_in_effect(
    request: HttpRequest, slug: str, cann: str = "", torch: str = "", revision: int | None = None
) -> Json:
    """As `opatlas rules show --json`. A version that is not given is the latest."""
    shown = find_revision(slug, revision)
    return in_effect_json(shown.rulebook, _in_effect(shown, cann, torch))


@router.get("/rule-sets/{slug:slug}/matrix", response=list[schemas.MatrixRowOut])
def api_matrix(request: HttpRequest, slug: str, torch: str = "") -> list[Json]:
    book = find_revision(slug).rulebook
    return [row._asdict() for row in build_matrix(book, book.fill_in(torch=torch).torch)]


@router.get("/rule-sets/{slug:slug}/compare", response=list[schemas.RuleDiffOut])
def compare_versions(
    request: HttpRequest,
    slug: str,
    cann: str = "",
    torch: str = "",
    to_cann: str = "",
    to_torch: str = "",
    to_set: str = "",
) -> list[RuleDiff]:
    before = _in_effect(find_revision(slug), cann, torch)
    after = _in_effect(find_revision(to_set or slug), to_cann, to_torch)
    return list(diff_sections(before.sections, after.sections))


@router.post(
    "/rule-sets/{slug:slug}/playground", response=list[schemas.HitOut], auth=ApiAuth(public_query)
)
def try_operators(request: HttpRequest, slug: str, trial: schemas.TrialIn) -> list[object]:
    from rules_app.engine.playground import find_hits, read_operators  # it loads NumPy

    rules = _in_effect(find_revision(slug), trial.cann, trial.torch).rules
    form = validated(PlaygroundForm(trial.model_dump()))
    return [*find_hits(read_operators(trial.operators, rules), form.with_own_rule(rules))]


@router.get("/rule-sets/{slug:slug}/operators/{name}", response=list[schemas.OperatorRuleOut])
def rules_of_operator(request: HttpRequest, slug: str, name: str) -> list[OperatorRule]:
    """The rules whose fused API runs the operator."""
    return rules_for_operator(find_revision(slug).rulebook, name)


@router.get("/rule-sets/{slug:slug}/export", openapi_extra=YAML_RESPONSE)
def export_rules(
    request: HttpRequest,
    slug: str,
    format: Literal["opatlas", "peer", "dataflow"] = "opatlas",
    revision: int | None = None,
    cann: str = "",
    torch: str = "",
    as_cann: str = "",
    as_torch: str = "",
) -> HttpResponse:
    """YAML. The versions are for `format=peer`, as in `opatlas rules export --peer`."""
    shown = find_revision(slug, revision)
    if format == "opatlas":
        return exports.download_rules(shown)
    if format == "dataflow":
        return exports.download_dataflow_rules(shown)
    return exports.download_for_peer(shown, request.GET)


@router.get(
    "/rule-sets/{slug:slug}/revisions", response=list[schemas.RevisionOut], auth=ApiAuth(standard)
)
@paginate
def list_rule_revisions(
    request: HttpRequest, slug: str, q: str = "", action: str = ""
) -> QuerySet[Revision]:
    history = find_revision(slug).rule_set.revisions.without_content()
    return filtered(RevisionFilters({"q": q, "action": action}, history))


@router.get(
    "/rule-sets/{slug:slug}/revisions/{int:number}",
    response=schemas.OutcomeOut,
    auth=ApiAuth(standard),
)
def get_rule_revision(request: HttpRequest, slug: str, number: int) -> Json:
    return schemas.outcome_of(find_revision(slug, number))
