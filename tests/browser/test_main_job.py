"""The four areas from end to end, on the vendor's five samples, with a real worker and beat."""

import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.ops_app.validation.bench import as_device_outputs
from tests.support.browser import signed_in_page
from tests.support.services import wait_for

COLUMNS = {"SwigluGroupQuant": 15, "AdamApplyOne": 3, "StridedSlice": 34}


def drop(page, files):
    page.goto("/import/")
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_role("button", name="Import").click()


def card(page, heading):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=heading))


def run_generated_suite(page, operator):
    page.goto(f"/operators/op/{operator}/")
    page.get_by_role("button", name="Generate a suite and run it").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Passed")


@pytest.fixture(scope="module", autouse=True)
def _samples(shared, browser, server):
    with signed_in_page(browser, server) as page:
        drop(page, sorted((shared / "samples").iterdir()))
        expect(card(page, "Imported").first).to_be_visible()
        for name, count in {"timeline_fusion_ops": "7", "imported": "3", "FFN v1": "1"}.items():
            expect(page.get_by_role("row", name=name).locator(".num")).to_have_text(count)


def test_rules_show_their_tree_their_origins_and_an_edit(page):
    page.goto("/rules/")
    expect(page.locator(".lineage .node")).to_have_count(7)
    expect(page.locator(".lineage ol ol ol ol ol .node")).to_contain_text(["8.0.RC3 #5"])
    warnings = page.get_by_role("list", name="Warnings").get_by_role("listitem")
    expect(warnings).to_contain_text(["share an id", "both claim CANN 8.0.RC3"])

    page.get_by_label("CANN", exact=True).select_option("7.0.0")
    expect(page.locator("#in-effect h2")).to_contain_text("7.0.0 #2")
    page.get_by_label("torch", exact=True).select_option("1.11.0")
    expect(page).to_have_url(re.compile("cann=7.0.0&torch=1.11.0"))
    rules = page.locator("#in-effect").get_by_role("row")
    expect(rules.filter(has_text="npu_swiglu")).to_contain_text("7.0.0 #2")
    expect(rules.filter(has_text="fast_gelu")).to_contain_text("6.3.RC2 #0")
    expect(rules.filter(has_text="npu_geglu")).to_have_count(0)

    page.get_by_role("link", name="Edit torch_npu.fast_gelu").click()
    expect(page).to_have_url(re.compile("/admin/"))
    page.get_by_role("group", name="torch_npu.fast_gelu").get_by_label("Patterns").fill("erf-mul")
    page.get_by_role("button", name="Save").click()
    expect(rules.filter(has_text="fast_gelu")).to_contain_text("erf")


@pytest.mark.parametrize(("name", "columns"), COLUMNS.items())
def test_an_operator_shows_its_matrix_attributes_flags_and_source(page, name, columns):
    page.goto("/operators/")
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#explorer .matrix thead th")).to_have_count(1 + columns)
    expect(page.locator("#explorer .matrix tbody").first).to_contain_text("float16")
    expect(page.locator("#explorer")).to_contain_text("ND")
    expect(page.locator(".flags thead")).to_contain_text("950")
    expect(page.locator(".flags tbody")).to_contain_text(re.compile("dynamic", re.IGNORECASE))
    expect(page.locator("#source")).to_contain_text(f"OP_ADD({name})")

    attributes = card(page, "Attributes").locator("tbody tr")
    if name == "AdamApplyOne":
        expect(attributes).to_have_count(0)
    else:
        attribute = "begin_mask" if name == "StridedSlice" else "quant_mode"
        expect(attributes.filter(has_text=attribute).locator("code")).to_have_text("0")


def test_a_job_finds_the_best_tiling_with_progress_and_charts(page, shared):
    optimum = json.loads((shared / "tiling" / "ffn_optima.json").read_text())[0]
    page.goto("/tiling/")
    page.get_by_role("link", name="FFN", exact=True).click()
    for axis, size in optimum["shape"].items():
        page.get_by_label(axis, exact=True).fill(str(size))
    page.get_by_label("Chip", exact=True).select_option(index=0)
    with page.expect_response(re.compile(r"/jobs/\d+/progress/")):
        page.get_by_role("button", name="Find the best tiling").click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("Proven optimal")
    expect(page.locator(".answer")).to_contain_text(f"{optimum['cost']:,.0f}")
    for heading, labels in {"Cost per pipe": "pipes", "Buffer use": "limits"}.items():
        for label in optimum[labels]:
            expect(card(page, heading).locator(".js-plotly-plot")).to_contain_text(label)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_suite_runs_on_a_worker_with_a_verdict_per_case(page, name):
    run_generated_suite(page, name)
    cases = page.locator("#results tbody tr")
    expect(cases.first).to_contain_text("Passed")
    expect(cases.filter(has_not_text=re.compile("Passed|Skipped"))).to_have_count(0)
    expect(card(page, "Greatest error").locator(".point").first).to_be_visible()


def test_outputs_with_one_wrong_element_fail_there_and_beat_starts_a_suite(page):
    run_generated_suite(page, "AdamApplyOne")
    page.locator(".crumbs a").click()
    suite_page = page.url
    page.get_by_role("button", name="Get inputs and goldens").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the archive").click()
    archive = download.value.path().read_bytes()
    names = zipfile.ZipFile(io.BytesIO(archive)).namelist()
    golden = re.compile(r"(.+)/golden_0_float32__shape_[2-9]\d*x(\d\d+)\.bin")
    case, width = next(filter(None, map(golden.fullmatch, names))).groups()

    outputs = as_device_outputs(archive, case, int(width) + 7)
    page.get_by_role("link", name="Upload the folders").click()
    upload = {"name": "dumps.zip", "mimeType": "application/zip", "buffer": outputs}
    page.get_by_label("Outputs", exact=True).set_input_files(upload)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Failed")
    expect(page.locator("#results tbody tr", has_text="Failed")).to_have_count(1)
    page.get_by_role("link", name=case, exact=True).first.click()
    expect(page.get_by_text("Only element [1, 7] is wrong.")).to_be_visible()

    def latest_run():
        return page.request.get("/api/v1/validation/runs").json()["items"][0]["id"]

    by_hand = latest_run()
    page.goto(suite_page)
    page.get_by_role("link", name="Add a schedule").click()
    page.get_by_label("Cron expression").fill("*/3 * * * * *")
    page.get_by_role("button", name="Save").click()
    wait_for(lambda: latest_run() != by_hand, "beat to start a run")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Paused")).to_be_visible()
    page.goto(f"/validation/runs/{latest_run()}/")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Passed")
    expect(page.get_by_role("link", name="A schedule")).to_be_visible()


def test_home_shows_the_four_areas_and_recent_jobs(page):
    page.goto("/")
    for area in ("Rules", "Operators", "Tiling", "Validation"):
        expect(page.get_by_role("heading", name=area, exact=True)).to_be_visible()
    expect(card(page, "Recent jobs").get_by_role("listitem").first).to_contain_text(
        "Validation run"
    )


@pytest.mark.parametrize(
    ("query", "path"),
    [("npu_geglu", "/rules/"), ("stridedslice", "/op/StridedSlice/"), ("ffn", "/tiling/models/")],
)
def test_the_palette_finds_a_rule_an_operator_and_a_model_by_keyboard(page, query, path):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type(query)
    first = page.locator("#palette-hits a").first
    expect(first).to_contain_text(re.compile(query, re.IGNORECASE))
    page.keyboard.press("ArrowDown")
    expect(first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(path))


def test_a_malformed_upload_names_file_line_and_cause_and_changes_nothing(page, shared):
    before = page.request.get("/api/v1/rule-sets").json()
    lines = (shared / "samples" / "timeline_fusion_ops.yaml").read_text().splitlines()
    lines[2] = "  unique_id: zero"
    broken = "\n".join(lines).encode()
    drop(page, {"name": "timeline_fusion_ops.yaml", "mimeType": "text/yaml", "buffer": broken})
    problem = page.locator(".problems li").first
    expect(problem).to_contain_text("timeline_fusion_ops.yaml:3")
    expect(problem).to_contain_text("an id is a whole number")
    assert page.request.get("/api/v1/rule-sets").json() == before
