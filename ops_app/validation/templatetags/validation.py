from collections.abc import Sequence

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from dashboard.ui.formats import phrase
from dashboard.ui.templatetags.ui import badge
from ops_app.validation.engine.cases import Operand
from ops_app.validation.history import FAIL
from ops_app.validation.models import Result, Run, Status

register = template.Library()

TONES = {"passed": "good", "failed": "bad", "error": "warn", "pending": "busy"}
OPERANDS_SHOWN = 4


@register.filter
def verdict(status: str) -> str:
    return badge(Status(status).label, TONES.get(status, "plain"))


@register.filter
def run_verdict(run: Run) -> str:
    if run.status == Status.PENDING and not run.is_running:
        return badge(_("No verdict"))
    return verdict(run.status)


@register.filter
def result_verdict(result: Result) -> str:
    is_waiting = result.status == Status.PENDING
    return run_verdict(result.run) if is_waiting else verdict(result.status)


@register.filter
def finding(stored: object) -> str:
    """The first line only: an error's log follows it."""
    return phrase(stored).partition("\n")[0]


@register.filter
def tally(run: Run) -> str:
    texts = {
        Status.FAILED: _("%s failed"),
        Status.ERROR: _("%s in error"),
        Status.PASSED: _("%s passed"),
        Status.SKIPPED: _("%s not compared"),
    }
    counts = run.counts
    parts = (text % f"{counts[each]:,}" for each, text in texts.items() if each in counts)
    return pgettext("list separator", ", ").join(parts)


@register.filter
def trail(marks: str) -> str:
    signs = (("bad", "✕") if mark == FAIL else ("good", "✓") for mark in marks)
    counts = {"failed": marks.count(FAIL), "runs": len(marks)}
    return format_html(
        '<span class="trail" role="img" aria-label="{}">{}</span>',
        _("Failed %(failed)d of its last %(runs)d runs") % counts,
        format_html_join("", '<i class="{}">{}</i>', signs),
    )


@register.filter
def bits(own: str, other: str) -> str:
    """Marks the digits of `own` that differ from those of `other`."""
    digits = (
        format_html("{}" if digit == theirs else "<mark>{}</mark>", digit)
        for digit, theirs in zip(own, other, strict=True)
    )
    return format_html_join("", "{}", ((digit,) for digit in digits))


@register.filter
def operand(value: Operand) -> str:
    if value.shape is None:
        return value.dtype or "–"
    return f"{value.dtype}[{','.join(map(str, value.shape))}]"


@register.filter
def operands(values: Sequence[Operand]) -> str:
    present = [each for each in values if each.shape is not None] or values
    texts = list(dict.fromkeys(map(operand, present)))
    return " ".join(texts[:OPERANDS_SHOWN]) + (" …" if texts[OPERANDS_SHOWN:] else "")


@register.filter
def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.2f} ms"
