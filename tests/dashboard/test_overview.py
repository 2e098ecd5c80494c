from datetime import UTC, datetime

import pytest
from django.utils.translation import gettext_lazy

from dashboard import news, search
from dashboard.extensions import Hit, News, Searcher


def item(title, day, **more):
    return News(title, f"/{day}/", datetime(2026, 1, day, tzinfo=UTC), **more)


def test_failures_come_first_and_each_list_is_newest_first(viewer, monkeypatch):
    sources = [
        lambda limit: [item("old edit", 1), item("broken", 2, failing=True)],
        lambda limit: [item(gettext_lazy("Import"), 3)],
    ]
    monkeypatch.setattr(news, "news_sources", sources)
    latest = viewer.get("/api/v1/news").json()
    assert [each["title"] for each in latest["failing"]] == ["broken"]
    assert [each["title"] for each in latest["changes"]] == ["Import", "old edit"]
    page = viewer.get("/").text
    assert page.index("broken") < page.index('href="/3/"') < page.index("old edit")
    assert "Nothing is failing" not in page


def test_an_empty_home_says_that_nothing_fails(viewer):
    assert "Nothing is failing" in viewer.get("/").text


@pytest.fixture
def many(monkeypatch):
    def find(query, limit):
        return [Hit(f"{query}{number}", f"/{number}/", "Thing") for number in range(limit)]

    monkeypatch.setattr(search, "searchers", [Searcher(find)])


def test_the_palette_leads_to_a_page_with_more_hits(viewer, many):
    palette = viewer.get("/search/?q=zz", headers={"HX-Request": "true"})
    assert len(palette.context["hits"]) == search.FEW_HITS
    assert 'href="/search/?q=zz"' in palette.text
    page = viewer.get("/search/?q=zz").text
    assert page.count("<strong>zz") == 200
    assert "Only the first 200 are shown" in page


def test_a_page_that_has_every_hit_does_not_say_that_there_are_more(viewer, monkeypatch):
    hits = [Hit(f"zz{number}", "/", "Thing") for number in range(67)]
    monkeypatch.setattr(search, "searchers", [Searcher(lambda query, limit: hits[:limit])])
    page = viewer.get("/search/?q=zz").text
    assert (page.count("<strong>zz"), "Only the first" in page) == (67, False)


def test_the_home_page_says_when_more_is_failing_than_it_lists(viewer, monkeypatch):
    failures = [item(f"broken {day}", day, failing=True) for day in range(1, 21)]
    monkeypatch.setattr(news, "news_sources", [lambda limit: failures[:limit]])
    assert "And more" in viewer.get("/").text


def test_the_palette_offers_only_pages_that_the_reader_may_open(viewer, engineer):
    def urls(client):
        return {hit["url"] for hit in client.get("/api/v1/search?q=").json()}

    assert urls(engineer) - urls(viewer) == {"/admin/"}


def test_a_name_that_starts_with_the_query_comes_first(viewer):
    titles = [hit["title"] for hit in viewer.get("/api/v1/search?q=port").json()]
    assert titles[:2] == ["Porting", "Import"]
