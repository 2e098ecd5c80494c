from django import template
from django.utils.translation import gettext as _

from dashboard.dtypes import dtype_label
from dashboard.ui.templatetags.ui import badge
from ops_app.catalogue import links, wording
from ops_app.catalogue.engine.attributes import default_text
from ops_app.catalogue.engine.support import Answer
from ops_app.catalogue.readmes import render_readme

register = template.Library()

register.filter("dtype", dtype_label)
register.filter("default_text", default_text)
register.filter("chip_name", wording.chip_name)
register.filter("chip_names", wording.chip_names)
register.filter("dtypes", wording.dtypes)
register.filter("readme", render_readme)
register.simple_tag(links.url_with)
register.simple_tag(links.source_url)
register.simple_tag(links.subject_url)


@register.filter
def basis(value: str) -> object:
    return wording.BASES[value]


@register.filter
def verdict(answer: Answer | None) -> str:
    if answer and answer.is_crossed_out:
        return badge(_("Unknown, crossed out"), "warn")
    return badge(*wording.VERDICTS[answer.verdict if answer else "unknown"])
