"""One model in, four answers out: the README's three steps, in a new home."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.dashboard.importing.test_repositories import commit
from tests.ops_app.catalogue.checkout import STARTER_FOLDER
from tests.support.servers import Installation
from tests.traces_app.recordings import HEADER, TENSOR, call, signature, write_recording

NO_BIAS, SCALE = {"kind": "blank"}, {"kind": "scalar", "value": 1.0}
SOFTSIGN = ["signature", 3, "npu::npu_scaled_softsign", "", [TENSOR, NO_BIAS, SCALE], [TENSOR]]
# npu_scaled_softsign(silu(gate) * up) in bfloat16, as `opatlas record` would keep it.
RECORDING = [
    HEADER,
    ["site", 0, [["/work/train.py", 9, "forward"]], False],
    signature(1, "silu", 1),
    call(1, 100, [0], 1, (0, -1, 0), (1, -1, 1)),
    signature(2, "mul", 2),
    call(2, 110, [1, 2], 3, (2, -1, 0), (3, -1, 1)),
    [*SOFTSIGN, [], False, []],
    call(3, 120, [3], 4, (4, -1, 1)),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its vendor is a local repository, with a copy of the starter operators."""
    vendor = tmp_path_factory.mktemp("vendor")
    shutil.copytree(STARTER_FOLDER, vendor, dirs_exist_ok=True)
    commit(vendor, {}, "1.0")
    home = tmp_path_factory.mktemp("home")
    installation = Installation(home, OPATLAS_VENDOR_REPOSITORIES=vendor.as_uri())
    with installation.serving():
        yield installation


def card(page, heading):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=heading))


def follow(page, overview, link):
    page.goto(overview)
    page.get_by_role("link", name=link).click()
    return page.locator("main")


def test_from_a_new_home_to_a_report_that_opens_with_no_server(page, browser, tmp_path):
    page.get_by_role("button", name="Fetch the vendor’s data").click()
    expect(card(page, "Imported").first).to_contain_text("ScaledSoftsign")
    page.goto("/")
    steps = card(page, "Start from your model")
    expect(steps.get_by_role("link", name="vendor", exact=True)).to_be_visible()

    words = page.locator("#record-command").inner_text().split()
    recording = write_recording(tmp_path / words[words.index("--out") + 1], RECORDING)
    steps.get_by_role("link", name="Upload it").click()
    page.locator("input[type=file]").set_input_files(recording)
    page.get_by_role("button", name="Analyse").click()
    expect(card(page, "What fails on Ascend 910B")).to_contain_text("No call is known to fail")
    expect(card(page, "What to fuse")).to_contain_text("Confirmed by dataflow")
    expect(card(page, "Which kernels have headroom")).to_contain_text("This needs kernel times")
    overview = page.url

    expect(follow(page, overview, "npu_swiglu")).to_contain_text("torch.cat((gate, up), -1)")
    follow(page, overview, "Make a suite from them")
    page.get_by_role("button", name="Make one suite of all").click()
    expect(page.get_by_role("link", name="silu_bfloat16_2x3")).to_be_visible()

    page.goto(overview)
    page.get_by_label("Chip", exact=True).select_option(label="Ascend 310P")
    failure = card(page, "What fails on Ascend 310P").get_by_role("listitem")
    expect(failure).to_contain_text("train.py:9")
    expect(failure).to_contain_text("bfloat16 → float32")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one file").click()
    download.value.save_as(tmp_path / "overview.html")
    expect(follow(page, page.url, "See every call")).to_contain_text("aclnnScaledSoftsign")

    with browser.new_context(offline=True) as colleague:
        file = colleague.new_page()
        file.goto((tmp_path / "overview.html").as_uri())
        expect(card(file, "What fails on Ascend 310P")).to_contain_text("train.py:9")
        expect(file.locator(".overview")).to_have_css("display", "grid")

    # Only a profile has kernel times. The starter set has one, and a run that failed.
    follow(page, "/", "synthetic_model")
    expect(follow(page, page.url, "See every kernel")).to_contain_text("MatMulV3")
    page.goto("/")
    expect(card(page, "What is failing")).to_contain_text("1 case fails")
