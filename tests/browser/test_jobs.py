from playwright.sync_api import expect

WAITS_FOR_EVER = """
from dashboard.jobs.models import Job
print(Job.objects.create(kind="import", title="Held up", queue="device").pk)
"""


def test_the_list_follows_a_job_and_keeps_its_filter(page, server):
    pk = int(server.shell(WAITS_FOR_EVER))
    page.goto("/jobs/?q=held")
    row = page.locator(f"#job-{pk}")
    expect(page.locator("#activity tr", has_text="device")).to_contain_text("None is alive")

    server.api().post(f"/jobs/{pk}/cancel")
    expect(row).to_contain_text("Cancelled")
    expect(page.locator("#activity")).not_to_contain_text("device")

    row.get_by_role("button", name="Retry").click()
    expect(row).to_contain_text("Queued")
    expect(page).to_have_url("/jobs/?q=held")


def test_a_job_that_starts_later_does_not_disturb_the_rows_on_the_page(page, server):
    pk = int(server.shell(WAITS_FOR_EVER))
    page.goto("/jobs/")
    server.shell(WAITS_FOR_EVER)
    for _ in range(2):  # the fixture fails the test if htmx logs an error meanwhile
        page.wait_for_event("requestfinished")
    server.api().post(f"/jobs/{pk}/cancel")
    expect(page.locator("#results tbody tr").first).to_contain_text("Cancelled")
