from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dashboard.accounts.access import public_read
from rules_app import exports
from rules_app.engine.dataflow.changes import by_api
from rules_app.engine.dataflow.loading import built_in_rules
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.dataflow.writer import write_dataflow_rule
from rules_app.selection import find_revision
from rules_app.views.frame import render_page


class ShownRule(NamedTuple):
    rule: DataflowRule
    is_own: bool

    @property
    def chips(self) -> list[str]:
        return [chip for chip, dtypes in self.rule.chips.items() if dtypes]

    @property
    def text(self) -> str:
        return write_dataflow_rule(self.rule)


@public_read
@require_safe
def dataflow_rules(request: HttpRequest, slug: str) -> HttpResponse:
    revision = find_revision(slug, request.GET.get("revision"))
    if "export" in request.GET:
        return exports.download_dataflow_rules(revision)
    own = by_api(revision.dataflow_rules)
    rules = [ShownRule(rule, is_own=True) for rule in own.values()]
    rules += [ShownRule(rule, is_own=False) for rule in built_in_rules() if rule.api not in own]
    opened = next((each for each in rules if each.rule.api == request.GET.get("api")), rules[0])
    return render_page(request, "rules/dataflow.html", revision, rules=rules, opened=opened)
