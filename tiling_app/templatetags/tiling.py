from collections.abc import Mapping
from urllib.parse import urlencode

from django import template
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dashboard.ui.formats import MISSING, duration
from dashboard.ui.templatetags.ui import badge
from tiling_app.engine.model import assignments
from tiling_app.engine.studies.loss import loss
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.forms import SolveForm
from tiling_app.models import Sweep

register = template.Library()
register.filter("sizes", assignments)

STATUSES = {
    "optimal": (_("Proven optimal"), "good"),
    "feasible": (_("Not proven"), "warn"),
    "infeasible": (_("Nothing fits"), "bad"),
    "error": (_("Not solved"), "bad"),
}


@register.simple_tag
def status_badge(status: str) -> str:
    return badge(*STATUSES[status])


@register.simple_tag
def solve_url(sweep: Sweep, shape: Sizes) -> str:
    """The solve form, filled in with one shape of a sweep."""
    sizes = dict(zip(sweep.version.model.given_names, shape, strict=False))
    query = urlencode(SolveForm.like(sweep, sizes))
    return f"{sweep.version.get_absolute_url()}&{query}"


@register.filter
def unit(name: str) -> str:
    return {"us": "µs", "cycles": gettext("cycles")}.get(name, "")


@register.filter
def microseconds(time: float) -> str:
    return duration(time / 1e6)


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
def entries(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """In a template, `mapping.items` would find an axis that is named "items"."""
    return list(mapping.items()) if mapping else []


@register.filter
def get(mapping: Mapping[str, object], name: str) -> object:
    return mapping.get(name)


@register.inclusion_tag("tiling/definitions.html")
def definitions(formulas: Mapping[str, str]) -> dict[str, object]:
    return {"entries": entries(formulas)}
