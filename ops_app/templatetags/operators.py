from collections.abc import Iterable

from django import template
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from dashboard.ui.templatetags.ui import badge
from ops_app import wording
from ops_app.definitions.attributes import default_text
from ops_app.definitions.dtypes import dtype_label, dtype_order
from ops_app.definitions.support import Answer
from ops_app.readmes import render_readme

register = template.Library()

register.filter("dtype", dtype_label)
register.filter("default_text", default_text)
register.filter("chip_name", wording.chip_name)
register.filter("readme", render_readme)


@register.filter
def dtypes(names: Iterable[str]) -> str:
    return ", ".join(map(dtype_label, sorted(set(names), key=dtype_order)))


@register.filter
def chip_names(chips: Iterable[str]) -> str:
    """Short, as there are often several: 910B, 950, Kirin X90."""
    return ", ".join(str(wording.chip_name(chip)).removeprefix("Ascend ") for chip in chips)


@register.filter
def basis(value: str) -> object:
    return wording.BASES[value]


@register.filter
def verdict(answer: Answer | None) -> str:
    if answer and answer.is_crossed_out:
        return badge(_("Unknown, crossed out"), "warn")
    return badge(*wording.VERDICTS[answer.verdict if answer else "unknown"])


@register.simple_tag
def url_with(view: str, *args: str, **query: object) -> str:
    """Leaves out what is empty, so that the address stays short."""
    given = urlencode({name: str(value) for name, value in query.items() if value})
    return f"{reverse(f'operators:{view}', args=args)}?{given}".removesuffix("?")


@register.simple_tag
def source_url(release: object, tree: str, file: str, line: int | None = None) -> str:
    return url_with("source", release=release, tree=tree, file=file) + (
        f"#L-{line}" if line else ""
    )
