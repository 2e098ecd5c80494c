from django.test import Client

from dashboard.accounts.models import Token, User


def script(secret):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})


def test_a_token_works_until_it_is_revoked_and_is_stored_hashed(viewer):
    secret = viewer.post("/accounts/tokens/", {"name": "ci"}).context["secret"]
    token = Token.objects.get()
    assert secret not in str(vars(token))
    assert secret not in viewer.get("/accounts/tokens/").text
    response = script(secret).put("/api/v1/account", {"chip": "ascend950"}, "application/json")
    assert response.json() == {"username": "viewer", "role": "viewer", "chip": "ascend950"}
    assert script(secret).get("/jobs/", {"export": "csv"}).status_code == 200

    viewer.post(f"/accounts/tokens/{token.pk}/revoke/")
    assert script(secret).get("/api/v1/account").status_code == 401


def test_a_token_dies_with_its_account(viewer):
    secret = viewer.post("/api/v1/account/tokens", {"name": "ci"}, "application/json").json()[
        "secret"
    ]
    User.objects.update(is_active=False)
    assert script(secret).get("/api/v1/account").status_code == 401


def test_nobody_revokes_anothers_token(viewer, engineer):
    token, _secret = Token.issue(viewer.user, "ci")
    assert engineer.delete(f"/api/v1/account/tokens/{token.pk}").status_code == 404


def test_a_session_cannot_be_forged_into_an_api_call(viewer):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = viewer.cookies
    assert browser.put("/api/v1/account", {"chip": ""}, "application/json").status_code == 403
