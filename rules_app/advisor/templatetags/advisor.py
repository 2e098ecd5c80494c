import re

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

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


@register.filter
def api_name(api: str) -> str:
    """As code that wraps after a dot or an underscore, and not inside a word."""
    parts = format_html_join(mark_safe("<wbr>"), "{}", zip(re.split(r"(?<=[._])", api)))
    return format_html("<code>{}</code>", parts)
