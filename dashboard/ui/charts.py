"""Plotly figures as plain dicts: building `plotly.graph_objects` takes longer than a whole page.

Colours are the stylesheet's tokens, such as "var(--series-1)", so a chart follows the theme.
A trace's `meta={"links": [...]}`, shaped like its points, makes each point lead to a URL.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import msgspec
from django.utils.functional import Promise
from django_stubs_ext import StrOrPromise

ACCENT, GOOD, WARN, BAD, MUTED = (
    f"var(--{name})" for name in ("accent", "good", "warn", "bad", "muted")
)
SERIES = tuple(f"var(--series-{number})" for number in range(1, 7))
HEAT = ((0, "var(--heat-low)"), (1, "var(--heat-high)"))

# Plotly reads HTML in labels, so all text is escaped, except under these keys. Put no user's text
# in them.
MARKUP_KEYS = frozenset({"hovertemplate", "texttemplate", "links"})


@dataclass(frozen=True)
class Chart:
    """Shown by `{% chart value %}`."""

    label: StrOrPromise  # what it shows, for those who cannot see it
    data: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    height: int = 280

    def figure(self) -> dict[str, Any]:
        return {"data": _as_text(self.data), "layout": _as_text(self.layout)}

    def json(self) -> str:
        """NaN and infinity become null, which Plotly leaves out."""
        return msgspec.json.encode(self.figure(), enc_hook=str).decode()


def _as_text(value: Any) -> Any:
    if isinstance(value, str | Promise):
        return escape(str(value), quote=False)
    if isinstance(value, Mapping):
        return {key: item if key in MARKUP_KEYS else _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_as_text(item) for item in value]
    if hasattr(value, "tolist"):  # a NumPy array or scalar
        return _as_text(value.tolist())
    return value
