import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/v1/nowhere", 404),
        ("/api/v1/jobs/999", 404),
        ("/api/v1/jobs?limit=many", 422),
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
