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
