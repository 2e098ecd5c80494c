"""The Server, Sign-in and Jobs rows of docs/limits.md, each at its real size."""

from datetime import timedelta
from unittest.mock import patch

import pytest
import requests
from axes.models import AccessAttempt
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from dashboard.accounts.links import first_admin, sign_in_link
from dashboard.accounts.models import Token, User
from dashboard.files.text import GIB, MIB
from dashboard.jobs import lifecycle, recovery
from dashboard.jobs.models import Job, Process
from dashboard.storage import stored_names
from tests.support.limits import capped, refusal
from tests.support.probe.tasks import ProbeJob
from tests.support.servers import Installation
from tests.support.services import wait_for

pytestmark = pytest.mark.django_db

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
UPLOAD_PATHS = ["/import/", "/api/v1/imports"]
AN_HOUR = timedelta(hours=1)


def assert_refused(response, status, cause):
    assert (response.status_code, cause in response.text) == (status, True), response.text[:500]
    assert [*Job.objects.all(), *Token.objects.all(), *stored_names()] == []


def upload(size=1):
    return SimpleUploadedFile("rules.yaml", b"x" * size)


@refusal("Server", "One request, with its uploads")
@pytest.mark.parametrize("path", UPLOAD_PATHS)
def test_a_request_is_refused_by_its_stated_length(engineer, path):
    with capped():
        response = engineer.post(path, {"uploads": upload()}, CONTENT_LENGTH=str(16 * GIB + 1))
    assert_refused(response, 413, "16 GiB in all")


@refusal("Server", "One request without a sign-in, with its uploads")
@pytest.mark.parametrize("path", ["/accounts/sign-in/", "/healthz", "/api/v1/imports"])
def test_a_strangers_large_upload_is_refused_unread(client, path):
    with capped():
        response = client.post(path, {"uploads": upload(16 * MIB)})
    assert_refused(response, 401, "to upload more than 16 MiB")
    assert len(response.wsgi_request.read()) > 16 * MIB


@refusal("Server", "Text or JSON in one request")
@pytest.mark.parametrize(
    ("path", "encoding"),
    [("/accounts/tokens/", {}), ("/api/v1/account/tokens", {"content_type": JSON})],
)
def test_too_much_text(viewer, path, encoding):
    with capped():
        response = viewer.post(path, {"name": "x" * (16 * MIB + 1)}, **encoding)
    assert_refused(response, 413, "16 MiB of text")


@refusal("Server", "Nesting of JSON in a request")
def test_deep_json(viewer):
    body = '{"name": ' + "[" * MIB
    with capped():
        response = viewer.post("/api/v1/account/tokens", body, JSON)
    assert_refused(response, 400, "nested too deeply")


@refusal("Server", "Files in one request")
@pytest.mark.parametrize("path", UPLOAD_PATHS)
def test_too_many_files(engineer, path):
    with capped():
        response = engineer.post(path, {"uploads": [upload() for _ in range(501)]})
    assert_refused(response, 413, "500 files")


@refusal("Server", "Fields in one form")
@pytest.mark.parametrize("path", UPLOAD_PATHS)
def test_too_many_fields(engineer, path):
    with capped():
        response = engineer.post(path, "&".join(["release=a"] * 20_001), FORM)
    assert_refused(response, 413, "20,000 fields")


@refusal("Server", "Request line, with the URL")
def test_a_long_url(tmp_path):
    installation = Installation(tmp_path)

    def get(line_length):
        query = "x" * (line_length - len("GET /accounts/sign-in/? HTTP/1.1"))
        return requests.get(f"{installation.url}/accounts/sign-in/?{query}")

    with capped(), installation.running("web"):
        wait_for(lambda: get(8190).ok, "the server")
        assert_refused(get(8191), 414, "Request Line is too large")


@refusal("Server", "Items on an API page")
def test_too_long_a_page(viewer):
    with capped():
        assert_refused(viewer.get("/api/v1/jobs", {"limit": 1001}), 422, "equal to 1000")


@refusal("Server", "Offset of an API page")
def test_too_far_a_page(viewer):
    with capped():
        assert_refused(viewer.get("/api/v1/jobs", {"offset": 2**31}), 422, f"less than {2**31}")


def sign_in(client, username, password):
    with capped():
        return client.post("/accounts/sign-in/", {"username": username, "password": password})


def let_the_lockout_pass():
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))


@refusal("Sign-in", "Wrong passwords for one name from one address")
def test_guessing_at_one_name(client):
    User.objects.create_user("someone", password="right")
    statuses = [sign_in(client, "someone", "wrong").status_code for _ in range(10)]
    assert statuses == [200] * 9 + [429]
    assert_refused(sign_in(client, "someone", "right"), 429, "Wait 15 minutes")
    let_the_lockout_pass()
    assert sign_in(client, "someone", "right").url == "/"


@refusal("Sign-in", "Names with a wrong password from one address")
def test_guessing_at_many_names_spares_a_colleague_at_the_same_address():
    guesser, colleague = Client(), Client()
    for name, browser in [("guesser", guesser), ("colleague", colleague)]:
        User.objects.create_user(name, password="right")
        sign_in(browser, name, "right")
        browser.post("/accounts/sign-out/")

    statuses = [sign_in(guesser, f"name{number}", "right").status_code for number in range(21)]
    assert statuses == [200] * 20 + [429]
    assert_refused(sign_in(guesser, "colleague", "right"), 429, "Wait 15 minutes")
    assert sign_in(colleague, "colleague", "right").url == "/"
    assert sign_in(Client(REMOTE_ADDR="192.0.2.1"), "colleague", "right").url == "/"
    let_the_lockout_pass()
    assert sign_in(Client(), "colleague", "right").url == "/"


@refusal("Sign-in", "Sign-in link")
def test_a_link_that_is_old_or_used():
    link = sign_in_link(first_admin())
    later = timezone.now() + 12 * AN_HOUR + timedelta(minutes=1)
    with capped():
        with patch("time.time", later.timestamp):
            assert_refused(Client().get(link, follow=True), 200, "used up or has expired")
        assert Client().get(link).url == "/"
        assert_refused(Client().get(link, follow=True), 200, "used up or has expired")


def a_lease_later():
    Job.objects.update(seen_at=timezone.now() - AN_HOUR)
    with capped():
        recovery.check_in("idle", Process.Kind.WORKER, ["short"], slots=1)
    return Job.objects.get()


@refusal("Jobs", "Attempts at a job that loses its worker")
def test_a_job_that_kills_each_worker():
    job = lifecycle.enqueue(ProbeJob, "probe")
    while lifecycle.claim(job.pk, "dies"):
        job = a_lease_later()
    assert (job.state, job.attempt) == ("failed", 3)
    assert "given up after 3 attempts: its worker died" in job.problems[0].message


@refusal("Jobs", "Times a job is sent with no worker receiving it")
def test_a_job_whose_messages_are_all_lost(monkeypatch):
    monkeypatch.setattr(recovery, "count_messages", lambda queue: 0)
    lifecycle.enqueue(ProbeJob, "probe")
    with patch.object(lifecycle, "send", return_value=True) as send:
        states = [a_lease_later().state for _ in range(21)]
    assert (states, send.call_count) == (["queued"] * 20 + ["failed"], 20)
    assert "no worker received it" in Job.objects.get().problems[0].message
