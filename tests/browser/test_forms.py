"""What holds for every form and live part: no stale answer, no second post, no dead end."""

import pytest
from playwright.sync_api import expect

OFFLINE = "The server does not answer."
CHOOSE = "/operators/op/PickRows/?chip=ascend910b"


def refuse(route):
    route.fulfill(status=422, body='<div id="cause"><p class="notice bad">Refused.</p></div>')


@pytest.mark.parametrize(
    ("failure", "cause"), [(lambda route: route.abort(), OFFLINE), (refuse, "Refused.")]
)
def test_a_failed_request_takes_the_old_answer_away_and_leaves_the_form(page, failure, cause):
    page.goto(CHOOSE)
    part, dtype = page.locator("#explorer"), page.locator("#dtype-1")
    expect(part.locator(".answer")).to_be_visible()
    page.route("**/op/PickRows/**", failure)
    dtype.select_option(index=1)
    expect(part.get_by_role("alert")).to_have_text(cause)
    expect(part.locator(".answer, .badge")).to_have_count(0)

    page.unroute("**/op/PickRows/**")
    dtype.select_option(index=2)
    expect(part.locator(".answer")).to_be_visible()
    expect(part).not_to_contain_text(cause)


def test_invalid_input_takes_the_old_answer_away(page, server):
    api = server.api()
    [model] = api.get("/tiling/models", q="matmul")["items"][:1]
    solve = api.post(f"/tiling/models/{model['id']}/solves", shape={"M": 64, "N": 64, "K": 64})
    page.goto(api.ended(solve["job"]["id"])["url"])
    sizes = page.locator(".tiles input")
    for size in sizes.all():
        size.fill("16")
    expect(page.locator("#yours")).to_contain_text("Estimated cost")
    sizes.first.fill("0")
    expect(page.locator("#yours .notice.bad")).to_be_visible()
    expect(page.locator("#yours")).not_to_contain_text("Estimated cost")
    sizes.first.fill("16")
    expect(page.locator("#yours")).to_contain_text("Estimated cost")
    expect(page.locator("#landscape .chart")).to_be_visible()


def test_the_admins_rule_preview_is_a_live_part_too(page):
    page.goto("/rules/")
    page.get_by_role("link", name="Add a CANN release").click()
    page.route("**/admin/**", lambda route: route.abort())
    page.locator(".cann input").fill("9.9.9")
    expect(page.locator("#preview")).to_have_text(OFFLINE)


@pytest.mark.parametrize(
    ("url", "field"), [("/accounts/tokens/", "name"), ("/admin/accounts/user/add/", "username")]
)
def test_a_double_click_posts_once(page, url, field):
    page.goto(url)
    page.locator(f"[name={field}]").fill("twice")
    not_posted = page.locator(f"form:has([name={field}])").evaluate(
        """(form) => {
            const stopped = [];
            addEventListener("submit", (event) => {
                stopped.push(event.defaultPrevented);
                event.preventDefault();
            });
            form.noValidate = true;
            form.requestSubmit();
            form.requestSubmit();
            return stopped;
        }"""
    )
    assert not_posted == [False, True]


def test_a_refused_form_leads_back_to_what_was_typed(page):
    page.goto("/tiling/models/new/")
    page.locator("[name=note]").fill("kept")
    page.locator("main [name=csrfmiddlewaretoken]").evaluate("(token) => token.value = 'old'")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Go back").click()
    expect(page.locator("[name=note]")).to_have_value("kept")


def test_a_failed_upload_says_why_in_its_form_and_can_be_sent_again(page):
    page.goto("/import/")
    file = {"name": "empty.yaml", "mimeType": "text/yaml", "buffer": b"[]"}
    page.locator("[type=file]").set_input_files(file)
    page.route("**/import/", refuse, times=1)
    send = page.locator("[data-upload] button").first
    send.click()
    expect(page.locator("[data-upload]")).to_contain_text("Refused.")
    send.click()
    expect(page.locator("[data-upload]")).to_have_count(0)
