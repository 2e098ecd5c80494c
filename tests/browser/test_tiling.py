"""Choose tilings for a range of tokens, and take them into my C++."""

import re

from playwright.sync_api import expect

CLIPPED_TABLES = (
    "[...document.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth + 1)"
    ".length"
)


def open_starter_model(page):
    page.goto("/tiling/")
    page.get_by_role("link", name="Matmul", exact=True).click()


def fill(page, **values):
    for label, value in values.items():
        page.get_by_label(label, exact=True).fill(str(value))


def test_from_a_shape_to_the_reasons_and_on_to_a_header(page):
    open_starter_model(page)
    fill(page, M=1000, N=512, K=256)
    page.get_by_role("button", name="Find the best tiling").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Proven optimal")
    expect(page.locator(".chart").first).to_contain_text("bottleneck")

    fill(page, base_m=1008, base_n=512)
    expect(page.locator("#yours")).to_contain_text("L0C needs 2064384")
    page.get_by_label("Across").select_option("step_k")
    expect(page.locator("#landscape .xtitle")).to_have_text("step_k")
    page.reload()
    expect(page.locator("#yours")).to_contain_text("L0C needs 2064384")

    fill(page, base_m="")
    expect(page.locator("#yours")).to_contain_text("base_m: This field is required")
    expect(page.locator("#yours")).not_to_contain_text("L0C")
    expect(page.locator("#landscape .xtitle")).to_be_visible()
    assert page.evaluate(CLIPPED_TABLES) == 0

    page.get_by_role("link", name="Sweep from this shape").click()
    fill(page, M="1, 16..8192 step 16")
    page.get_by_role("button", name="Run the sweep").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#changes .pager")).to_contain_text("21–")
    page.get_by_role("button", name="Choose tilings").click()
    page.get_by_role("link", name="k = 3").click()
    expect(page.get_by_role("heading", name="The best 3 tilings")).to_be_visible()
    assert page.evaluate(CLIPPED_TABLES) == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="C++ header").click()
    assert download.value.suggested_filename == "matmul_tiling.h"
    header = download.value.path().read_text()
    assert "// k: 3\n" in header
    assert "M: 1 to 8192\n" in header
    assert "over every shape.\n" in header


def test_the_editor_checks_as_you_type_and_saves(page):
    page.goto("/tiling/models/new/")
    editor = page.get_by_label("The model, in YAML")
    text = editor.input_value()
    editor.fill(text.replace("6 * bytes", "6 * bites"))
    expect(page.locator("#verdict")).to_contain_text("bites is neither an axis nor a constant")
    page.get_by_role("button", name="Line 14").click()
    selected = editor.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
    assert selected == "  UB: 6 * bites"

    editor.fill(text.replace("6 * bytes", "7 * bytes"))
    expect(page.locator("#verdict")).to_contain_text("7 * bytes")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("My kernel v1")


def test_text_that_was_refused_is_still_guarded(page):
    page.goto("/tiling/models/new/")
    editor = page.get_by_label("The model, in YAML")
    text = editor.input_value().replace("My kernel", "Matmul")
    editor.fill(text)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("already a model named Matmul")).to_be_visible()
    expect(editor).to_have_value(text)
    page.wait_for_load_state()
    leaving = "dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(leaving) is False


def test_the_chips_fit_the_page(page):
    page.goto("/tiling/chips/")
    expect(page.locator("tbody tr")).to_have_count(73)
    assert page.evaluate(CLIPPED_TABLES) == 0


def test_a_long_sweep_shows_progress_and_can_be_cancelled(page):
    open_starter_model(page)
    page.get_by_role("link", name="Sweep", exact=True).click()
    fill(page, M="16..1600000 step 16", N=4096, K=4096)
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.locator(".job")).to_contain_text(re.compile(r"\d+ / \d+"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".job")).to_contain_text("Cancelled")
