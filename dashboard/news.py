"""What is failing and what changed, across the apps."""

from dataclasses import dataclass
from operator import attrgetter

from dashboard.extensions import News, news_sources

ROWS = 8


@dataclass(frozen=True)
class Latest:
    failing: list[News]
    more_is_failing: bool
    changes: list[News]


def latest_news() -> Latest:
    """Newest first."""
    news = [item for source in news_sources for item in source(ROWS + 1)]
    news.sort(key=attrgetter("at"), reverse=True)
    failing = [item for item in news if item.failing]
    changes = [item for item in news if not item.failing]
    return Latest(failing[:ROWS], len(failing) > ROWS, changes[:ROWS])
