"""Numbers, times and phrases as pages show them."""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta

import msgspec
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import gettext

from dashboard.phrases import Phrase

MISSING = "–"


def phrase(value: object) -> str:
    """Translates a Phrase, a Phrase stored as JSON, or an object that has a `phrase`."""
    value = getattr(value, "phrase", value)
    if isinstance(value, Phrase | Mapping):
        return msgspec.convert(value, Phrase).render(gettext)
    return str(value)


def number(value: float | None, digits: int = 4) -> str:
    """Integers whole; other values to `digits` significant digits, or to the unit if larger."""
    if not isinstance(value, int | float):
        return MISSING
    if isinstance(value, int) or (math.isfinite(value) and 10 ** (digits - 1) <= abs(value) < 1e15):
        return f"{round(value):,}"
    return f"{value:,.{digits}g}"


def duration(value: timedelta | float | None) -> str:
    """Takes a timedelta or seconds."""
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if not isinstance(seconds, int | float):
        return MISSING
    for least, unit, name in ((5400, 3600, "h"), (90, 60, "min"), (1, 1, "s"), (1e-3, 1e-3, "ms")):
        if abs(seconds) >= least:
            return f"{number(seconds / unit, 3)}\N{NO-BREAK SPACE}{name}"
    return f"{number(seconds * 1e6, 3)}\N{NO-BREAK SPACE}µs"


def moment(value: datetime | None) -> str:
    """The page's script rewrites it in the reader's time zone."""
    if not value:
        return MISSING
    return format_html(
        '<time datetime="{}">{}</time>', value.isoformat(), f"{value:%Y-%m-%d %H:%M %Z}"
    )


def link(url: str, text: object) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def breakable(name: object) -> str:
    """A long API name that wraps after a dot, colon or underscore, and not inside a word."""
    parts = re.split(r"(?<=[._:])(?![._:])", str(name))
    return format_html_join(mark_safe("<wbr>"), "{}", zip(parts))
