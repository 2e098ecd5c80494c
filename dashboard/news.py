"""What is failing and what changed, across the apps."""

from dataclasses import dataclass
from operator import attrgetter

from dashboard.extensions import News, news_sources

ROWS = 8


@dataclass(frozen=True)
class Latest:
    failing: list[News]
    changes: list[News]


def latest_news() -> Latest:
    """Newest first."""
    news = [item for source in news_sources for item in source(ROWS)]
    news.sort(key=attrgetter("at"), reverse=True)
    return Latest(
        [item for item in news if item.failing][:ROWS],
        [item for item in news if not item.failing][:ROWS],
    )
