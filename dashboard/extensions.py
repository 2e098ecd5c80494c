"""What an app's `hooks` module can add to the shared pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from django_stubs_ext import StrOrPromise

from dashboard.registry import Registry


@dataclass(frozen=True)
class Area:
    """An entry of the main menu, and a card on the home page (panel slot "home.<key>")."""

    key: str
    label: StrOrPromise
    question: StrOrPromise
    order: int
    keeps: tuple[str, ...] = ()  # query parameters that the links between its tabs keep


@dataclass(frozen=True)
class Page:
    """A tab of an area, current on every URL below its own. The first is the area's front page."""

    area: str
    label: StrOrPromise
    url_name: str
    order: int = 0


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    kind: StrOrPromise
    detail: str = ""


@dataclass(frozen=True)
class Searcher:
    find: Callable[[str, int], Iterable[Hit]]  # takes the query and the most hits wanted
    public: bool = False  # also for anonymous visitors, under OPATLAS_PUBLIC_READ
    reads_pasted_text: bool = False  # it gets all of a long text, and its hits come alone


@dataclass(frozen=True)
class Panel:
    """A template that one app shows on another's page, where that has `{% panels slot %}`."""

    slot: str
    template: str
    # Takes the request and the slot's keyword arguments. None shows nothing.
    context: Callable[..., dict[str, object] | None]
    public: bool = False
    order: int = 0


@dataclass(frozen=True)
class News:
    """A line of the home page: something that changed, or something that is failing now."""

    title: StrOrPromise
    url: str
    at: datetime
    detail: StrOrPromise = ""
    failing: bool = False


areas: Registry[Area] = Registry("hooks")
pages: Registry[Page] = Registry("hooks")
searchers: Registry[Searcher] = Registry("hooks")
panels: Registry[Panel] = Registry("hooks")
news_sources: Registry[Callable[[int], Iterable[News]]] = Registry("hooks")
after_starter_set: Registry[Callable[[], None]] = Registry("hooks")  # once it is imported
