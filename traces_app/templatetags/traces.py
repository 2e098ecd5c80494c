from django import template
from django.urls import reverse

from dashboard.ui.formats import MISSING, duration
from traces_app.models import StoredTrace
from traces_app.tabs import tabs_of

register = template.Library()


@register.inclusion_tag("traces/tabs.html", takes_context=True)
def trace_tabs(context: template.RequestContext, trace: StoredTrace) -> dict[str, object]:
    """The current tab is the one with the longest URL that the page lies under."""
    tabs = {reverse(tab.url_name, args=[trace.pk]): tab.label for tab in tabs_of(trace)}
    current = max(filter(context.request.path.startswith, tabs), key=len, default=None)
    return {
        "tabs": tabs,
        "current": current,
        "trace": trace,
        "chip": context.request.GET.get("chip"),
    }


@register.filter
def nanoseconds(value: float | None) -> str:
    return MISSING if value is None else duration(value / 1e9)


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else MISSING
