from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from dashboard.accounts.access import engineers_only
from rules_app.selection import Picker, find_revision


@engineers_only
@require_safe
def draft(request: HttpRequest, slug: str) -> HttpResponse:
    """Opens the entry that serves the given versions, or a new one, with the pattern filled in."""
    head = find_revision(slug)
    query = request.GET.dict()
    if in_effect := Picker.of(head.rulebook, query).in_effect:
        row = head.rule_set.entries.get(position=in_effect.entry)
        return redirect(reverse("admin:rules_app_ruleentry_change", args=[row.pk], query=query))
    return redirect(reverse("admin:rules_app_ruleentry_add", query=query | {"set": slug}))
