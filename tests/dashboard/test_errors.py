import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.test import Client

from dashboard.jobs.models import JobQuerySet


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/v1/nowhere", 404),
        ("/api/v1/jobs/999", 404),
        ("/api/v1/jobs?limit=many", 422),
        (f"/api/v1/jobs/{10**30}", 404),
        ("/api/v1/jobs?state=odd", 422),
        ("/api/v1/jobs?q=%00", 400),
        ("/api/v1/imports", 405),
    ],
)
def test_every_api_error_has_one_form(viewer, path, status):
    response = viewer.get(path)
    assert response.status_code == status
    assert response.json()["error"].keys() == {"message", "problems"}


def test_every_page_has_a_content_security_policy(client, db):
    policy = client.get("/accounts/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe-eval" not in policy


@pytest.mark.parametrize("name", [r'"a\u0000"', r'"\ud800"', "NaN", "1e999"], ids=len)
def test_json_that_no_database_can_hold_is_refused_with_its_cause(viewer, name):
    response = viewer.post("/api/v1/account/tokens", f'{{"name": {name}}}', "application/json")
    assert response.status_code == 400
    assert len(response.json()["error"]["problems"]) == 1


def test_text_that_only_spells_an_escape_is_kept(viewer):
    response = viewer.post("/api/v1/account/tokens", {"name": r"\u0000"}, "application/json")
    assert response.json()["token"]["name"] == r"\u0000"


def test_a_nul_in_a_form_is_refused(client, db):
    fields = {"username": "a\0", "password": "b"}
    assert client.post("/accounts/sign-in/", fields).status_code == 400


def test_the_api_speaks_english_and_pages_the_readers_language(viewer):
    chinese = {"Accept-Language": "zh-CN"}
    assert "此地址没有内容" in viewer.get("/jobs/999/", headers=chinese).text
    assert "nothing at this address" in viewer.get("/api/v1/jobs/999", headers=chinese).text


def test_a_stranger_is_told_how_to_authenticate(client, db):
    response = client.get("/api/v1/jobs")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/", "/api/v1/jobs"])
def test_an_unknown_host_name_names_the_setting(client, path):
    response = client.get(path, headers={"Host": "other.example"})
    assert (response.status_code, "OPATLAS_URL" in response.text) == (400, True)


def test_a_stale_form_says_what_to_do(db):
    response = Client(enforce_csrf_checks=True).post("/accounts/sign-in/")
    assert (response.status_code, "Load the page again" in response.text) == (403, True)


def test_a_chunked_upload_is_not_taken_for_an_empty_one(engineer):
    response = engineer.post("/api/v1/imports", headers={"Transfer-Encoding": "chunked"})
    assert (response.status_code, "Content-Length" in response.text) == (411, True)


@pytest.mark.parametrize("path", ["/import/", "/api/v1/imports"])
def test_an_upload_that_fills_the_disk_says_so_and_is_deleted(
    engineer, monkeypatch, settings, tmp_path, path
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    settings.FILE_UPLOAD_TEMP_DIR, settings.FILE_UPLOAD_MAX_MEMORY_SIZE = tmp_path, 0
    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", full)
    response = engineer.post(path, {"uploads": SimpleUploadedFile("rules.yaml", b"x")})
    assert (response.status_code, "disk is full" in response.text) == (507, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", ["/jobs/", "/api/v1/jobs"])
def test_a_crash_shows_no_detail(viewer, monkeypatch, path):
    monkeypatch.setattr(JobQuerySet, "listed", lambda self: 1 / 0)
    viewer.raise_request_exception = False
    response = viewer.get(path)
    assert (response.status_code, "Its log has the cause" in response.text) == (500, True)
    assert "division" not in response.text


@pytest.mark.parametrize(
    ("referrer", "is_offered"), [("http://testserver/jobs/", True), ("http://other.test/", False)]
)
def test_an_error_page_leads_back_only_within_the_site(viewer, referrer, is_offered):
    page = viewer.get("/nowhere/", headers={"Referer": referrer, "Host": "testserver"}).text
    assert (f'href="{referrer}" data-back' in page) == is_offered
