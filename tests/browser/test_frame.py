import re

from playwright.sync_api import expect


def test_enter_goes_to_the_best_hit_before_the_hits_arrive(page):
    page.goto("/")
    page.keyboard.press("Control+k")
    page.keyboard.type("pickrows\n")
    expect(page).to_have_url(re.compile("/op/PickRows/"))


def test_the_home_page_shows_what_happened_while_it_was_open(page, server, tmp_path):
    page.clock.install()
    page.goto("/")
    (tmp_path / "later.yaml").write_text(
        "- {cann_version: 8.0.0, torch_version: 2.1.0, unique_id: 1}"
    )
    server.run("import", tmp_path / "later.yaml")
    expect(page.get_by_role("main")).not_to_contain_text("later.yaml")
    page.clock.fast_forward(30_000)
    page.clock.resume()
    expect(page.get_by_role("main")).to_contain_text("later.yaml")


def test_tab_goes_past_the_hits_and_the_arrows_go_through_them(page):
    page.goto("/")
    page.keyboard.press("/")
    home = page.locator("#palette-hits a").first
    expect(home).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(home).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("navigation", name="Tools").get_by_text("Import")).to_be_focused()


def test_back_shows_the_choice_that_the_page_is_about(page):
    page.goto("/operators/op/PickRows/?chip=ascend910b")
    chip = page.get_by_label("Chip", exact=True)
    chip.select_option("ascend950")
    expect(page.get_by_role("heading", name="Signatures on Ascend 950")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Signatures on Ascend 910B")).to_be_visible()
    expect(chip).to_have_value("ascend910b")


def test_copy_says_that_it_has_copied(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/traces/")
    page.get_by_role("button", name="Copy").last.click()
    expect(page.get_by_role("alert")).to_have_text("Copied.")
    assert "with_stack=True" in page.evaluate("navigator.clipboard.readText()")


def test_the_rule_editor_leads_to_the_other_areas(page):
    page.goto("/rules/")
    page.get_by_role("link", name="Add a CANN release").click()
    page.get_by_role("link", name="Tiling").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Cost models")
