from collections import Counter
from collections.abc import Iterable

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from dashboard.ui.formats import breakable
from rules_app.engine.diff import RuleDiff
from rules_app.engine.patterns import Step, parse_pattern
from rules_app.engine.versions import describe_pairs

register = template.Library()

register.filter("versions", describe_pairs)

SIGNS = {"added": "+", "changed": "±", "dropped": "−", "kept": "●"}


@register.filter
def chain(pattern: str) -> str:
    """A pattern as a row of steps. An optional one is dashed, and has its repeat written out."""
    steps = format_html_join("", "{}", ((_step(step),) for step in parse_pattern(pattern)))
    return format_html('<span class="chain" title="{}">{}</span>', pattern, steps)


def _step(step: Step) -> str:
    classes = "step" + " optional" * (step.least == 0) + " repeated" * (step.most > 1)
    names = breakable(" | ".join(step.names) or _("* any"))
    if step.least == step.most == 1:
        return format_html('<span class="{}">{}</span>', classes, names)
    repeat = f"×{step.most}" if step.least == step.most else f"{step.least}–{step.most}"
    return format_html('<span class="{}">{} <small>{}</small></span>', classes, names, repeat)


@register.simple_tag
def change_mark(kind: str, count: int | str = "") -> str:
    words = {
        "added": _("added"),
        "changed": _("overridden"),
        "dropped": _("dropped"),
        "kept": _("in effect"),
    }
    return format_html(
        '<span class="mark {}" role="img" aria-label="{n} {word}" title="{word}">{}{n}</span>',
        kind,
        SIGNS[kind],
        n=count,
        word=words[kind],
    )


@register.simple_tag
def change_counts(diffs: Iterable[RuleDiff]) -> str:
    counts = sorted(Counter(diff.kind for diff in diffs).items())
    return format_html_join(" ", "{}", ((change_mark(*count),) for count in counts))


@register.filter
def state_cells(states: dict[str, str]) -> str:
    """A row of the matrix. A loop in the template would take most of the page's time."""
    marks = {state: change_mark(state) for state in set(states.values()) & SIGNS.keys()}
    return format_html_join("", "<td>{}</td>", ((marks.get(s, ""),) for s in states.values()))
