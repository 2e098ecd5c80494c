import re

from django import template
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from dashboard.dtypes import dtype_label
from dashboard.ui.formats import MISSING
from dashboard.ui.templatetags.ui import badge
from rules_app.advisor.engine.report import Finding, Operand, Report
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
def certainty(is_confirmed: bool) -> str:
    return badge(_("Confirmed by dataflow"), "good") if is_confirmed else badge(_("Likely"))


@register.filter
def tensor_type(operand: Operand) -> str:
    shape = None if operand.shape is None else f"[{', '.join(map(str, operand.shape))}]"
    return " ".join(filter(None, (operand.dtype and dtype_label(operand.dtype), shape)))


@register.filter
def with_code(note: str) -> str:
    """A rule's note, with what is between backticks as code. Built-in notes are translated."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(note and _(note))))
