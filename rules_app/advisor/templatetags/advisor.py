from django import template

from dashboard.ui.formats import MISSING, duration
from rules_app.advisor.engine.report import Report

register = template.Library()

register.filter("steps_of", Report.describe_steps)


@register.filter
def nanoseconds(value: float | None) -> str:
    return MISSING if value is None else duration(value / 1e9)


@register.filter
def change(value: float) -> str:
    """A difference in nanoseconds, with its sign."""
    return ("+" if value > 0 else "−") + nanoseconds(abs(value)) if value else MISSING


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else MISSING
