import re

import pytest
from django.test import Client

from dashboard.accounts.models import Role, Token, User

pytestmark = pytest.mark.django_db
JSON = "application/json"


def account_behind(text):
    """Follows the sign-in link in the text."""
    client = Client()
    client.get(re.search(r"/accounts/link/\?sesame=[\w-]+", text)[0])
    account = client.get("/api/v1/account").json()
    return account["username"], account["role"]


def test_user_add_prints_a_link_and_refuses_a_taken_name(opatlas):
    printed = opatlas("user", "add", "someone", "--role", "engineer").out
    assert account_behind(printed) == ("someone", "engineer")
    assert not User.objects.get().has_usable_password()
    assert "already exists" in opatlas("user", "add", "someone").err


def test_the_admin_page_gives_a_link_for_a_new_user_and_on_request(admin):
    fields = {"username": "new", "role": Role.ENGINEER, "usable_password": "false"}
    fields |= {"tokens-TOTAL_FORMS": 0, "tokens-INITIAL_FORMS": 0}
    added = admin.post("/admin/accounts/user/add/", fields, follow=True)
    assert account_behind(added.text) == ("new", "engineer")

    action = {"action": "show_links", "_selected_action": User.objects.get(username="new").pk}
    again = admin.post("/admin/accounts/user/", action, follow=True)
    assert account_behind(again.text) == ("new", "engineer")


def test_a_script_adds_promotes_finds_and_removes_a_user(admin):
    added = admin.post("/api/v1/users", {"username": "new", "email": "new@example.com"}, JSON)
    home = f"/api/v1/users/{added.json()['id']}"
    assert account_behind(admin.post(f"{home}/link").text) == ("new", "viewer")
    assert admin.post("/api/v1/users", {"username": "new"}, JSON).status_code == 422

    admin.patch(home, {"role": "engineer"}, JSON)
    (found,) = admin.get("/api/v1/users", {"role": "engineer", "q": "NEW@"}).json()["items"]
    assert (found["email"], found["is_active"]) == ("new@example.com", True)

    admin.patch(home, {"is_active": False}, JSON)
    assert admin.get("/api/v1/users", {"is_active": False}).json()["count"] == 1
    assert admin.post(f"{home}/link").status_code == 404
    admin.delete(home)
    assert admin.get(home).status_code == 404


def test_an_admin_revokes_anothers_token(admin, viewer):
    token, _secret = Token.issue(viewer.user, "leaked")
    tokens = f"/api/v1/users/{viewer.user.pk}/tokens"
    assert [each["name"] for each in admin.get(tokens).json()["items"]] == ["leaked"]
    admin.delete(f"{tokens}/{token.pk}")
    assert not Token.objects.exists()
