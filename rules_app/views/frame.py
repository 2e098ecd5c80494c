"""The context for the heading and tabs that all pages of a rule set share."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from rules_app.models import Revision, RuleSet


def frame(revision: Revision) -> dict[str, object]:
    rule_set = revision.rule_set
    return {
        "revision": revision,
        "rule_set": rule_set,
        "is_head": revision == rule_set.head,
        "default_set": RuleSet.objects.default(),
        "rule_sets": RuleSet.objects.all(),
    }


def render_page(
    request: HttpRequest, template: str, revision: Revision, **context: object
) -> HttpResponse:
    return render(request, template, frame(revision) | context)
