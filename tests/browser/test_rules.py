import pytest
from playwright.sync_api import expect

from rules_app.engine.loading import read_rulebook
from tests.rules_app.rule_files import RULES, patterns_for
from tests.traces_app import tracing


@pytest.fixture
def rule_set(server, tmp_path, request):
    """The slug of a rule set of this test's own."""
    slug = request.node.name
    (tmp_path / f"{slug}.yaml").write_text(RULES)
    server.run("import", tmp_path / f"{slug}.yaml")
    return slug


def test_edit_preview_save_see_a_finding_change_and_revert(page, server, rule_set, tmp_path):
    tracing.write(tmp_path / "glu.json", tracing.operators("split silu mul add " * 3 + "gelu"))
    server.run("import", tmp_path / "glu.json")
    page.goto("/traces/")
    page.get_by_role("link", name="glu.json").click()
    page.get_by_role("link", name="Fused APIs", exact=True).click()
    report = f"{page.url.split('?')[0]}?rules={rule_set}&cann=8.0.RC1&torch=2.1.0"

    def report_names(api):
        page.goto(report)
        expect(page.locator("main")).to_contain_text("npu.gelu")
        return api in page.locator("main").inner_text()

    assert not report_names("npu.swiglu")

    page.goto(f"/rules/{rule_set}/")
    page.get_by_role("link", name="Edit npu.swiglu").click()
    patterns = page.get_by_role("group", name="npu.swiglu").get_by_label("Patterns")
    expect(patterns).to_be_focused()
    patterns.fill("(chunk|slice|split-silu-mul")
    expect(page.get_by_role("group", name="npu.swiglu")).to_contain_text("step 1")
    patterns.fill("(chunk|slice|split)-silu-mul")
    expect(page.locator("#preview h3")).to_contain_text("CANN 8.0.RC1")
    expect(page.locator("#preview td")).to_contain_text(["npu.swiglu", "0", "3"])
    page.route("**/change/", lambda route: route.abort(), times=1)
    page.get_by_label("Comment").fill("Also split")
    expect(page.locator("#preview td")).to_have_count(0)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#npuswiglu")).to_contain_text("chunk | slice | split")
    assert report_names("npu.swiglu")

    page.goto(f"/rules/{rule_set}/history/")
    page.get_by_role("link", name="Edited 8.0.RC1 #1").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revert this change").click()
    expect(page.get_by_role("heading", name="r3: Reverted r2")).to_be_visible()
    assert not report_names("npu.swiglu")


def test_add_a_release_and_export_it_for_the_vendors_tool(page, rule_set):
    page.goto(f"/rules/{rule_set}/")
    page.get_by_role("link", name="Add a CANN release").click()
    expect(page.get_by_label("CANN versions")).to_be_focused()
    page.keyboard.type("8.5.0")
    page.get_by_label("Fused API").fill("npu.add_relu")
    page.get_by_label("Patterns").fill("(add|add_)-relu")
    page.get_by_role("button", name="Add an API").click()
    page.keyboard.type("npu.rms_norm")  # inherited, so the row adds to its patterns
    page.get_by_label("Patterns").last.focus()
    page.keyboard.type("norm-div")
    expect(page.locator("#preview")).to_contain_text("1 other pattern stays")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Export for msprof-analyze").click()
    expect(page.locator("#peer-command")).to_contain_text("--cann_version 8.0.0")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download timeline_fusion_ops.yaml").click()
    filed = patterns_for(read_rulebook(download.value.path()), "8.0.0")
    assert filed["npu.add_relu"] == ["(add)-relu", "(add_)-relu"]
    assert filed["npu.rms_norm"] == ["pow-mean-rsqrt", "norm-div"]


def test_a_renamed_row_takes_nothing_from_the_api_that_it_named_before(page, rule_set):
    page.goto(f"/rules/{rule_set}/draft/?pattern=a-b")
    for api in ("npu.rms_norm", "npu.ab"):
        page.get_by_label("Fused API").first.fill(api)
        page.keyboard.press("Tab")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#npuab .chain")).to_have_count(1)


def test_versions_and_the_playground_answer_in_place(page, rule_set):
    page.goto(f"/rules/{rule_set}/")
    page.get_by_label("CANN", exact=True).select_option("7.0.0")
    expect(page.locator("#npugelu")).to_be_visible()
    assert "cann=7.0.0" in page.url

    page.get_by_role("link", name="Playground").click()
    page.get_by_label("Operator names").fill("aten::add, aten::slice, aten::silu, aten::mul")
    expect(page.locator(".run mark")).to_have_text(["slice1", "silu1", "mul1"])
    page.goto(page.url)
    expect(page.locator(".run mark")).to_have_count(3)

    page.route("**/playground/", lambda route: route.abort())
    page.get_by_label("Operator names").fill("relu")
    expect(page.locator("#results").get_by_role("alert")).to_be_visible()
    expect(page.locator("#results")).not_to_contain_text("match")
