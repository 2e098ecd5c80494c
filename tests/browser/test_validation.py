import re

from playwright.sync_api import expect

from tests.ops_app.validation.bench import Device, as_device_outputs, case_file, webhook
from tests.support.servers import wait_for

API = "/api/v1/validation"


def write_suite(page, name, *cases):
    page.goto("/validation/suites/new/")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Cases").fill(case_file(*cases))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    return page.url


def test_one_click_from_an_operator_to_a_verdict(page):
    page.goto("/operators/op/RmsNorm/")
    page.get_by_role("button", name="Generate a suite and run it").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Passed")
    expect(page.get_by_text("no device was run")).to_be_visible()
    expect(page.locator(".chart .point").first).to_be_visible()


def test_an_upload_fails_at_its_wrong_element(page):
    write_suite(page, "By hand", "good", "bad")
    page.get_by_role("button", name="Get inputs and goldens").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the archive").click()
    outputs = as_device_outputs(download.value.path().read_bytes(), "bad", 3 * 64 + 7)
    page.get_by_role("link", name="Upload the folders").click()
    upload = {"name": "dumps.zip", "mimeType": "application/zip", "buffer": outputs}
    page.get_by_label("Outputs", exact=True).set_input_files(upload)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Failed")
    page.get_by_role("link", name="bad", exact=True).first.click()
    expect(page.get_by_text("Only element [3, 7] is wrong.")).to_be_visible()
    expect(page.get_by_role("cell", name="[3, 7]")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)


def test_a_scheduled_suite_regresses_and_one_notice_leads_to_the_cause(page, server, tmp_path):
    device = Device(tmp_path / "device")
    server.run("candidates", "add", "npu", "--", *device.command)
    suite_page = write_suite(page, "Nightly", "prefill")
    suite = re.search(r"/(\d+)/$", suite_page)[1]

    def runs(status):
        return page.request.get(f"{API}/runs?suite={suite}&status={status}").json()["items"]

    with webhook() as hook:
        page.goto("/validation/setup/")
        page.get_by_label("Email address or webhook URL").fill(hook.url)
        page.get_by_label("Suite", exact=True).select_option(label="Nightly")
        page.get_by_role("button", name="Add").click()

        page.goto(suite_page)
        page.get_by_role("link", name="Add a schedule").click()
        expect(page.get_by_text("02:00 UTC")).to_have_count(5)
        page.get_by_label("Cron expression").fill("*/3 * * * * *")
        page.get_by_role("button", name="Save").click()
        wait_for(lambda: runs("passed"), "beat to start a run that passes")
        device.set_fault("prefill", "tail")
        wait_for(lambda: len(runs("failed")) >= 3, "three runs that fail")
        page.get_by_role("button", name="Pause").click()
        expect(page.get_by_text("Paused")).to_be_visible()

        def is_quiet():
            jobs = page.request.get("/api/v1/jobs").json()["items"]
            return all(job["ended_at"] for job in jobs)

        wait_for(is_quiet, "every job to end")
    [notice] = hook.received
    assert (notice["suite"], notice["broken"]) == ("Nightly", ["prefill"])

    page.goto("/")
    page.get_by_role("link", name="Nightly: 1 case fails").click()
    page.get_by_role("link", name="prefill").first.click()
    expect(page.get_by_text(re.compile("last 24"))).to_be_visible()
    expect(page.locator(".worst tbody tr").first).to_contain_text("[3, ")
    first_bad = page.locator("dt:text('First bad run') + dd a")
    expect(first_bad).to_have_text(f"Run {notice['run']}")


def test_a_failure_shows_while_its_run_goes_on(page, server, tmp_path):
    device = Device(tmp_path / "device")
    server.run("candidates", "add", "slow", "--", *device.command)
    write_suite(page, "Long", "early", "late")
    device.set_fault("early", "wait")
    device.set_fault("late", "wait")
    page.get_by_label("slow").check()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("cell", name="Pending")).to_have_count(2)
    device.set_fault("early", "tail")
    expect(page.locator("#failures")).to_contain_text("last 24")
    expect(page.get_by_role("cell", name="Pending")).to_have_count(1)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No runs here.")).to_be_visible()
