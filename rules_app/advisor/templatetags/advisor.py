from django import template

from dashboard.ui.formats import MISSING
from rules_app.advisor.engine.report import Finding, Report
from traces_app.templatetags.traces import nanoseconds, percent_of

register = template.Library()

register.filter("steps_of", Report.describe_steps)


@register.filter
def host_share_of(report: Report, finding: Finding) -> str:
    """Its part of the time in steps or, if the trace marks none, of all the time."""
    return percent_of((finding.in_steps if report.steps else finding.cost).host, report.elapsed)


@register.filter
def change(value: float) -> str:
    """A difference in nanoseconds, with its sign."""
    return ("+" if value > 0 else "−") + nanoseconds(abs(value)) if value else MISSING
