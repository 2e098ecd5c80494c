"""Port a model from Ascend 910B to 950: which of my operators lose a dtype?"""

from playwright.sync_api import expect

PROFILE = b"OP Type,Core Type,Total Time(us)\nRmsNorm,AI_CORE,700\nPickRows,AI_CORE,300\n"


def test_from_a_profile_to_the_cast_that_mends_it(page):
    page.goto("/")
    page.get_by_role("link", name="Port a model to another chip").click()
    profile = {"name": "op_statistic.csv", "mimeType": "text/csv", "buffer": PROFILE}
    page.get_by_label("op_statistic.csv").set_input_files(profile)
    page.get_by_role("button", name="Show the report").click()
    first = page.locator("#results tbody tr").first
    expect(first).to_contain_text("30.0%")
    expect(first).to_contain_text("float64 (table, y)")

    first.get_by_role("link", name="float64").click()
    expect(page.get_by_role("status")).to_contain_text("On Ascend 950: No")
    page.get_by_label("table", exact=True).select_option("float32")
    expect(page.get_by_role("status")).to_contain_text("On Ascend 950: Yes")
    page.get_by_label("table", exact=True).select_option("float64")
    expect(page.get_by_role("status")).to_contain_text("On Ascend 950: No")
    page.get_by_label("Chip", exact=True).select_option("ascend910b")
    expect(page.get_by_role("status")).to_contain_text("On Ascend 910B: Yes")
    page.get_by_label("Chip", exact=True).select_option("ascend950")
    expect(page.get_by_role("status")).to_contain_text("On Ascend 950: No")
    expect(page.locator("#explorer")).to_contain_text("table float64 → float32")


def test_the_list_follows_typing_and_a_heatmap_leads_to_it(page):
    page.goto("/operators/")
    page.get_by_label("Search", exact=True).press_sequentially("pick_rosw")
    expect(page.locator("#results td:first-child")).to_have_text(["PickRows"])
    expect(page.get_by_label("Category")).to_contain_text("index (1)")
    expect(page.locator("#subnav a").first).to_have_attribute("href", "/operators/?release=starter")

    page.get_by_role("link", name="Coverage").click()
    page.get_by_role("row", name="activation").get_by_role("link").first.click()
    expect(page.locator("#results td:first-child")).to_have_text(["ScaledSoftsign"])


def test_a_release_is_renamed_by_keyboard(page):
    page.goto("/operators/releases/")
    page.get_by_text("Rename").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("examples\n")
    expect(page.get_by_role("link", name="examples")).to_be_visible()


def test_from_a_call_to_the_line_that_refuses_it(page):
    page.goto("/operators/calls/?chip=ascend310p&q=softsign")
    page.get_by_role("link", name="torch_npu.npu_scaled_softsign").click()
    expect(page.get_by_role("status")).to_contain_text("On Ascend 310P: Yes")
    page.get_by_label("x", exact=True).select_option("bfloat16")
    expect(page.get_by_role("status")).to_contain_text("On Ascend 310P: No")
    page.get_by_role("row", name="bfloat16").get_by_role("link", name="Fails").first.click()
    expect(page.locator(".line:target")).to_contain_text("OP_CHECK_DTYPE_NOT_SUPPORT")
