"""Tags and filters that every template has without loading them."""

from collections.abc import Iterable
from operator import attrgetter

from django import template
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from dashboard import extensions, navigation
from dashboard.chips import chip_label
from dashboard.files.problems import Problem
from dashboard.files.text import format_size
from dashboard.jobs.kinds import job_kinds
from dashboard.jobs.models import Job, Process
from dashboard.ui import formats
from dashboard.ui.charts import Chart

register = template.Library()

register.filter("number", formats.number)
register.filter("duration", formats.duration)
register.filter("moment", formats.moment)
register.filter("phrase", formats.phrase)
register.filter("breakable", formats.breakable)
register.filter("size", format_size)
register.filter("chip_label", chip_label)

PROBLEMS_SHOWN = 200


@register.simple_tag
def badge(label: object, tone: str = "plain") -> str:
    """The tones good, bad, warn and busy each add a sign, so that colour is not needed."""
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.simple_tag
def chart(value: Chart) -> str:
    return format_html(
        '<div class="chart" role="group" aria-label="{}" style="height:{}px" data-figure="{}">'
        "</div>",
        value.label,
        value.height,
        value.json(),
    )


@register.simple_tag
def source_code(text: str, language: str) -> str:
    """Highlighted, with an anchor for each line: #L-12."""
    from pygments import formatters, highlight, lexers  # slow to import, and seldom needed

    lexer = lexers.get_lexer_by_name(language, stripnl=False)
    formatter = formatters.HtmlFormatter[str](nowrap=True)
    lines = highlight(text, lexer, formatter).split("\n")[:-1]
    numbered = ((number, mark_safe(line)) for number, line in enumerate(lines, 1))
    body = format_html_join("", '<span class="line" id="L-{}">{}\n</span>', numbered)
    return format_html('<pre class="source" tabindex="0">{}</pre>', body)


@register.inclusion_tag("ui/problems.html")
def problem_list(problems: Iterable[Problem], tone: str = "bad") -> dict[str, object]:
    listed = list(problems)
    more = max(0, len(listed) - PROBLEMS_SHOWN)
    return {"problems": listed[:PROBLEMS_SHOWN], "more": more, "tone": tone}


@register.filter
def job_label(kind: str) -> object:
    return next((each.label for each in job_kinds if each.name == kind), kind)


@register.simple_tag
def job_state(job: Job) -> str:
    tones = {"succeeded": "good", "failed": "bad", "cancelled": "plain"}
    return badge(job.get_state_display(), tones.get(job.state, "busy"))


@register.inclusion_tag("jobs/progress.html", takes_context=True)
def job_progress(context: template.Context, job: Job) -> dict[str, object]:
    """A running job's progress, or why it failed. The page reloads when the job ends."""
    return {"job": job, "user": context["user"]}


@register.simple_tag
def any_worker_alive() -> bool:
    return Process.objects.alive().filter(kind=Process.Kind.WORKER).exists()


@register.simple_tag(takes_context=True)
def menu(context: template.RequestContext) -> list[navigation.Section]:
    return navigation.menu(context.request)


@register.simple_tag(takes_context=True)
def panels(context: template.RequestContext, slot: str, **arguments: object) -> str:
    request = context.request
    shown = []
    for panel in sorted(extensions.panels, key=attrgetter("order")):
        if panel.slot == slot and (panel.public or request.user.is_authenticated):
            panel_context = panel.context(request, **arguments)
            if panel_context is not None:
                shown.append(render_to_string(panel.template, panel_context, request))
    return mark_safe("".join(shown))
