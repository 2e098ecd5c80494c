"""What must hold on every page, on a server whose users wrote markup wherever they could."""

import csv
import io
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import routes
from tests.support.browser import signed_in_page
from tests.support.showroom import fill
from tests.support.showroom_files import MARKUP

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 400, "height": 800}
SETTLED = """() => [...document.querySelectorAll("[data-figure]")].every(
    (chart) => chart.querySelector(".main-svg"))
    && !document.querySelector(".htmx-request") && !document.getAnimations().length"""
FETCHED_PLOTLY = """() => performance.getEntriesByType("resource").some(
    (entry) => entry.name.includes("plotly"))"""
OVERFLOW = "() => document.documentElement.scrollWidth - document.documentElement.clientWidth"
AXE = Axe().axe_script
AXE_FINDINGS = """async (options) => (await axe.run({...options, resultTypes: ["violations"]}))
    .violations.filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(
        (node) => `${id} at ${node.target}: ${node.failureSummary}`))"""
# The rules whose findings depend on the theme or the width.
OF_APPEARANCE = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
CHART_BUTTONS = {"Zoom", "Pan", "Reset axes", "Download plot as a PNG"}


@pytest.fixture(scope="module")
def room(server, tmp_path_factory):
    return fill(server.api(), tmp_path_factory.mktemp("showroom"))


@pytest.fixture(scope="module")
def page(browser, server):
    """One for the module, as a new context would fetch and compile Plotly again."""
    with signed_in_page(browser, server, reduced_motion="reduce") as signed_in:
        yield signed_in


def visit(page, url):
    page.set_viewport_size(WIDE)
    page.emulate_media(color_scheme="light")
    response = page.goto(url)
    page.wait_for_function(SETTLED)
    return response.status


def faults_of_charts(page):
    if page.evaluate(FETCHED_PLOTLY) != bool(page.locator("[data-figure]").count()):
        yield "Plotly is fetched without a chart"
    buttons = page.locator(".modebar-btn").evaluate_all("all => all.map((b) => b.dataset.title)")
    yield from (f"a chart has the button {title}" for title in set(buttons) - CHART_BUTTONS)


def faults_of_markup(page):
    if page.locator("img[src^=x], [onerror]").count():
        yield "markup became an element"
    for label in page.locator(".main-svg text", has_text="<img").all_text_contents():
        if "<b>" not in label:
            yield f"Plotly read a tag in {label}"


def faults_of_exports(page):
    for url in page.locator("a[download][href*=csv]").evaluate_all("all => all.map((a) => a.href)"):
        response = page.request.get(url)
        assert response.ok, url
        rows = csv.reader(io.StringIO(response.body().decode("utf-8-sig")))
        yield from (f"{url} has a formula: {c}" for row in rows for c in row if c.startswith("="))


def faults_of_access(page):
    page.evaluate(AXE)
    yield from (f"light: {each}" for each in page.evaluate(AXE_FINDINGS, {}))
    page.set_viewport_size(NARROW)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(SETTLED)
    yield from (f"dark, narrow: {each}" for each in page.evaluate(AXE_FINDINGS, OF_APPEARANCE))
    if overflow := page.evaluate(OVERFLOW):
        yield f"{overflow} px too wide at {NARROW['width']} px"


def check(page):
    checks = faults_of_charts, faults_of_markup, faults_of_exports, faults_of_access
    faults = [fault for faults_of in checks for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("route", routes.whole_pages())
def test_page(page, room, route):
    assert visit(page, room.url(route)) == 200
    check(page)


@pytest.mark.parametrize(
    ("url", "status"),
    [
        (f"/operators/op/{quote(MARKUP)}/", 200),
        ("/operators/op/RmsNorm/?release=starter", 200),
        (f"/nowhere/{quote(MARKUP)}/", 404),
    ],
)
def test_another_state_of_a_page(page, room, url, status):
    assert visit(page, url) == status
    check(page)


@pytest.mark.parametrize(
    ("route", "where"),
    [
        ("/rules/<slug:slug>/", "#in-effect"),
        ("/traces/<int:pk>/", ".findings"),
        ("/traces/<int:pk>/finding/", ".main-svg"),
        ("/operators/", "#results"),
        ("/operators/op/<path:name>/", "#source"),
        ("/tiling/models/<int:pk>/", "h1"),
        ("/validation/runs/<int:pk>/", "#results"),
    ],
)
def test_the_markup_is_there_as_text(page, room, route, where):
    visit(page, room.url(route))
    assert "=<b>" in "".join(page.locator(where).all_text_contents())


def test_a_chart_that_cannot_be_loaded_says_so(browser, server, room):
    with signed_in_page(browser, server) as page:
        page.route("**/plotly*.js", lambda route: route.abort())
        page.goto(room.url("/tiling/results/<int:pk>/"))
        expect(page.locator(".chart").first).to_have_text("The server does not answer.")


def test_every_page_answers_in_chinese(page, room):
    for route in routes.whole_pages():
        response = page.request.get(room.url(route), headers={"Accept-Language": "zh-CN"})
        assert response.ok, route
        assert 'lang="zh-hans"' in response.text() or route == "/api/v1/docs", route


def test_what_is_listed_as_no_page_is_none(page, room):
    assert set(routes.page_routes()) >= routes.ACTIONS | routes.NOT_WHOLE_PAGES | routes.UNUSED
    for route in routes.ACTIONS | routes.NOT_WHOLE_PAGES:
        response = page.request.get(room.url(route), max_redirects=0)
        allowed = (302, 405) if route in routes.ACTIONS else (200, 302)
        assert response.status in allowed, route
        assert response.status != 200 or b"<html" not in response.body(), route


def test_no_request_made_the_server_fail(server, room):
    """Last in this file, as it reads what all the requests above have logged."""
    assert "Traceback" not in server.log.read_text()
