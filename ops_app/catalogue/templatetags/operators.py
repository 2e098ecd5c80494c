from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from dashboard.dtypes import dtype_label
from dashboard.ui.formats import phrase
from dashboard.ui.templatetags.ui import badge
from ops_app.catalogue import links, wording
from ops_app.catalogue.engine.attributes import default_text
from ops_app.catalogue.engine.grids import GridCell
from ops_app.catalogue.engine.support import Answer
from ops_app.catalogue.models import Release
from ops_app.catalogue.readmes import render_readme

register = template.Library()

register.filter("dtype", dtype_label)
register.filter("default_text", default_text)
register.filter("chip_name", wording.chip_name)
register.filter("chip_names", wording.chip_names)
register.filter("dtypes", wording.dtypes)
register.filter("readme", render_readme)
register.filter("call_title", wording.title)
register.simple_tag(links.url_with)
register.simple_tag(links.page_url)
register.simple_tag(links.source_url)
register.simple_tag(links.subject_url)


@register.filter
def basis(value: str) -> object:
    return wording.BASES[value]


@register.filter
def verdict(answer: Answer | None) -> str:
    if answer and answer.is_crossed_out:
        return badge(_("Unknown, crossed out"), "warn")
    if answer and answer.outcome in ("ai_cpu", "cpu"):
        return badge(*wording.CALL_OUTCOMES[answer.outcome])
    return badge(*wording.VERDICTS[answer.verdict if answer else "unknown"])


@register.simple_tag
def grid_cell(cell: GridCell, release: Release) -> str:
    """A link to the line that decides it."""
    label, tone = wording.CALL_OUTCOMES[cell.outcome]
    label = wording.SHORT_OUTCOMES.get(cell.outcome, label)
    if not (reason := cell.reason):
        return format_html('<td class="{}">{}</td>', tone, label)
    why = f"{wording.title(reason.name)}: {phrase(reason.message)}"
    if not reason.line:
        return format_html('<td class="{}" title="{}">{}</td>', tone, why, label)
    url = links.source_url(release, reason.tree, reason.file, reason.line)
    why += f"\n{reason.file}:{reason.line}"
    return format_html('<td class="{}"><a href="{}" title="{}">{}</a></td>', tone, url, why, label)


@register.filter
def call_outcome(outcome: str) -> str:
    return badge(*wording.CALL_OUTCOMES[outcome])
