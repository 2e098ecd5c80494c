"""What spans the apps: the search box, and the home page's news."""

from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import BeforeValidator

from dashboard.accounts.access import public_read
from dashboard.api.auth import ApiAuth
from dashboard.extensions import Hit
from dashboard.news import Latest, latest_news
from dashboard.search import search

router = Router(tags=["overview"])

Translated = Annotated[str, BeforeValidator(str)]  # it may be lazy


class SearchHit(Schema):
    title: str
    url: str
    kind: Translated
    detail: str


class NewsItem(Schema):
    title: Translated
    url: str
    at: datetime
    detail: Translated


class LatestNews(Schema):
    failing: list[NewsItem]
    more_is_failing: bool
    changes: list[NewsItem]


@router.get("/search", response=list[SearchHit], auth=ApiAuth(public_read))
def search_everything(request: HttpRequest, q: str) -> list[Hit]:
    """The best few hits of each kind."""
    return search(request, q)


@router.get("/news", response=LatestNews)
def news(request: HttpRequest) -> Latest:
    """What is failing now, and the latest changes."""
    return latest_news()
