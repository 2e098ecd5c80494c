"""Chromium, signed in to a real server. A page that errs or contacts another host fails."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update"]
CONSOLE_FAULTS = ("Content Security Policy", "htmx:oobErrorNoTarget", "htmx:targetError")
WAIT_MS = 60_000


def find_chromium():
    names = (
        os.environ.get("OPATLAS_CHROMIUM", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright  # slow, and most runs do without

    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=NO_BACKGROUND_TRAFFIC
        )
        yield browser
        browser.close()


@contextmanager
def signed_in_page(browser, installation, **options):
    context = browser.new_context(base_url=installation.url, **options)
    context.set_default_timeout(WAIT_MS)
    page = context.new_page()
    faults = []

    def note_request(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.port != installation.port:
            faults.append(f"contacted {request.url}")

    def note_message(message):
        if any(fault in message.text for fault in CONSOLE_FAULTS):
            faults.append(message.text)

    page.on("request", note_request)
    page.on("console", note_message)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda r: r.status >= 500 and faults.append(f"{r.status} {r.url}"))
    page.goto(installation.sign_in_link())
    yield page
    context.close()
    assert faults == []


# By module: while Playwright is open it runs an event loop, in which Django's ORM refuses to work.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not on PATH, and OPATLAS_CHROMIUM does not name it")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server):
    with signed_in_page(browser, server) as signed_in:
        yield signed_in
