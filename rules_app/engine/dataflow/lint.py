"""What is wrong with dataflow rules."""

from collections.abc import Iterator, Sequence

from dashboard.phrases import say
from rules_app.engine.dataflow.forms import parse_form, parse_replacement
from rules_app.engine.dataflow.rules import DataflowRule, Form
from rules_app.engine.dataflow.syntax import RuleError
from rules_app.engine.patterns import NAME, PatternError, parse_pattern
from rules_app.engine.rules import RuleFinding, error
from traces_app.engine.versions import is_version

MAX_FORMS = 500


def lint_dataflow_rules(rules: Sequence[DataflowRule]) -> list[RuleFinding]:
    if sum(len(rule.forms) for rule in rules) > MAX_FORMS:
        return [error("too-many-forms", say("has more than {limit} forms", limit=MAX_FORMS))]
    findings = []
    apis = set()
    for at, rule in enumerate(rules):
        if rule.api in apis:
            message = say("{api} has two rules; put all its forms in one", api=rule.api)
            findings.append(error("duplicate-api", message, rule.line, at))
        apis.add(rule.api)
        if rule.cann and not is_version(rule.cann):
            message = say("“{text}” is not a CANN version", text=rule.cann)
            findings.append(error("bad-version", message, rule.line, at))
        for pattern in rule.names:
            try:
                parse_pattern(pattern)
            except PatternError as fault:
                message = say("{field}: {cause}", field="names", cause=fault)
                findings.append(error("bad-pattern", message, rule.line, at))
        for form in rule.forms:
            findings += _lint_form(form, at)
    return findings


def _lint_form(form: Form, at: int) -> Iterator[RuleFinding]:
    line = form.lines.get("form")
    if bool(form.match) == bool(form.step):
        yield error("bad-form", say("a form needs either match or step"), line, at)
    elif form.step and not NAME.fullmatch(form.step):
        yield error("bad-form", say("step must be a name, such as AdamW.step"), line, at)
    else:
        try:
            (parse_form if form.match else parse_replacement)(form)
        except RuleError as fault:
            first = form.lines.get(fault.field)
            message = say("{field}: {cause}", field=fault.field, cause=fault.phrase)
            yield error("bad-form", message, first and first + fault.line - 1, at)
