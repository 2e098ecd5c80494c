import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/v1/nowhere", 404),
        ("/api/v1/jobs/999", 404),
        ("/api/v1/jobs?limit=many", 422),
        (f"/api/v1/jobs/{10**30}", 404),
        (f"/api/v1/jobs?offset={10**30}", 422),
        ("/api/v1/jobs?state=odd", 422),
        ("/api/v1/jobs?q=%00", 400),
        ("/api/v1/imports", 405),
    ],
)
def test_every_api_error_has_one_form(viewer, path, status):
    response = viewer.get(path)
    assert response.status_code == status
    assert response.json()["error"].keys() == {"message", "problems"}


@pytest.mark.parametrize("path", ["/import/", "/api/v1/imports"])
@pytest.mark.parametrize(
    ("setting", "value"), [("OPATLAS_MAX_UPLOAD", 100), ("DATA_UPLOAD_MAX_NUMBER_FILES", 1)]
)
def test_a_request_over_a_limit_is_told_the_limit(engineer, settings, path, setting, value):
    setattr(settings, setting, value)
    uploads = [SimpleUploadedFile(name, b"x" * 100) for name in "ab"]
    response = engineer.post(path, {"uploads": uploads})
    assert response.status_code == 413
    assert "over the limit" in response.text


def test_every_page_has_a_content_security_policy(client, db):
    policy = client.get("/accounts/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe-eval" not in policy


@pytest.mark.parametrize("name", [r'"a\u0000"', r'"\ud800"', "NaN", "1e999", "[" * 50_000], ids=len)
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


@pytest.mark.parametrize("path", ["/accounts/sign-in/", "/healthz", "/api/v1/imports"])
def test_a_strangers_large_upload_is_refused_unread(client, db, settings, path):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    response = client.post(path, {"uploads": SimpleUploadedFile("large", b"x" * 1000)})
    assert response.status_code == 401
    assert len(response.wsgi_request.read()) > 1000
