"""My step is slow: which fused APIs should I use first, and on which line?"""

from playwright.sync_api import expect

from tests.traces_app.tracing import launch, operators, stack, write

NORM = "pow mean add rsqrt mul "
EVENTS = [
    *operators(NORM * 2, args=stack("layers.py(21): norm")),
    *operators("chunk silu mul", start=200, args=stack("layers.py(73): mlp")),
    *operators("exp mm " * 3, start=300),
    *launch(210, 900, 80),
]


def test_from_an_upload_to_the_line_and_on_to_a_draft_rule(page, tmp_path):
    page.goto("/traces/")
    page.get_by_label("Files").set_input_files(write(tmp_path / "slow_step.json", EVENTS))
    page.get_by_role("button", name="Analyse").click()
    page.get_by_role("link", name="Fused APIs", exact=True).click()

    first = page.locator(".findings > li").first
    expect(first).to_contain_text("torch_npu.npu_rms_norm")
    page.get_by_label("Rank by").select_option("device")
    expect(first).to_contain_text("torch_npu.npu_swiglu")

    page.get_by_role("link", name="layers.py:21").first.click()
    expect(page.locator(".chart .ytick").first).to_have_text("pow")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", name="Match 2 of 2")).to_be_visible()
    expect(page.locator(".chart .bars").first).to_be_visible()

    page.get_by_role("link", name="All fused APIs").click()
    page.get_by_role("link", name="Draft a rule").click()
    expect(page.locator("textarea", has_text="exp-mm")).to_be_visible()
