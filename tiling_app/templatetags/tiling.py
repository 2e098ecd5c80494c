from collections.abc import Mapping

from django import template
from django.utils.translation import gettext_lazy as _

from dashboard.ui.formats import MISSING
from dashboard.ui.templatetags.ui import badge
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.loss import loss

register = template.Library()

STATUSES = {
    "optimal": (_("Proven optimal"), "good"),
    "feasible": (_("Not proven"), "warn"),
    "infeasible": (_("Nothing fits"), "bad"),
    "error": (_("Not solved"), "bad"),
}


@register.simple_tag
def status_badge(status: str) -> str:
    return badge(*STATUSES[status])


@register.filter
def percent(share: float | None) -> str:
    if not isinstance(share, int | float):
        return MISSING
    return f"{share:,.0%}" if abs(share) >= 1 or not share else f"{share:.2%}"


@register.filter
def over(cost: float | None, best: float | None) -> str:
    """A cost against another: "+4.20%"."""
    if not (isinstance(cost, int | float) and isinstance(best, int | float)):
        return MISSING
    share = float(loss(cost, best))
    return f"{'+' * (share > 0)}{percent(share)}"


@register.filter
def sizes(values: Mapping[str, object]) -> str:
    return assignments(values)


@register.filter
def entries(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """In a template, `mapping.items` would find an axis that is named "items"."""
    return list(mapping.items()) if mapping else []


@register.filter
def get(mapping: Mapping[str, object], name: str) -> object:
    return mapping.get(name)


@register.inclusion_tag("tiling/definitions.html")
def definitions(formulas: Mapping[str, str]) -> dict[str, object]:
    return {"entries": entries(formulas)}
