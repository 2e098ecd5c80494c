"""The tabs of a stored trace's page. Each app adds its own, in its `hooks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

from django_stubs_ext import StrOrPromise

from dashboard.registry import Registry

if TYPE_CHECKING:
    from traces_app.models import StoredTrace


@dataclass(frozen=True)
class TraceTab:
    """A trace opens on its first tab."""

    label: StrOrPromise
    url_name: str  # of a view that takes the trace's `pk`
    order: int = 0
    # It runs for each row of a list of traces, so it should read only the row's own fields.
    applies_to: Callable[["StoredTrace"], bool] = lambda trace: True


trace_tabs: Registry[TraceTab] = Registry("hooks")


def tabs_of(trace: "StoredTrace") -> list[TraceTab]:
    return sorted((tab for tab in trace_tabs if tab.applies_to(trace)), key=attrgetter("order"))
