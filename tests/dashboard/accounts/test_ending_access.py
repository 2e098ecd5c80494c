from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client
from django.utils import timezone

from dashboard.accounts.links import sign_in_link
from dashboard.accounts.models import Role, Token, User

JSON = "application/json"


def script_of(user):
    return Client(headers={"Authorization": f"Bearer {Token.issue(user, 'ci')[1]}"})


def is_let_in(client):
    return client.get("/api/v1/account").status_code == 200


def by_the_api(admin, user, **change):
    return admin.patch(f"/api/v1/users/{user.pk}", change, JSON)


def by_the_page(admin, user, role="viewer", is_active=True):
    fields = {"username": user.username, "role": Role[role.upper()], "is_active": is_active}
    fields |= {"tokens-TOTAL_FORMS": 0, "tokens-INITIAL_FORMS": 0}
    return admin.post(f"/admin/accounts/user/{user.pk}/change/", fields)


def by_an_earlier_release(admin, user, is_active):
    if is_active:
        by_the_api(admin, user, is_active=True)
    else:
        User.objects.filter(pk=user.pk).update(is_active=False)


@pytest.mark.parametrize("change", [by_the_api, by_the_page, by_an_earlier_release])
@pytest.mark.parametrize("password", [None, "a long secret"])
def test_reactivation_revives_no_session_token_or_link(admin, change, password):
    user, browser, linked = User.objects.create_user("left", password=password), Client(), Client()
    browser.get(sign_in_link(user))
    user.refresh_from_db()
    script, link = script_of(user), sign_in_link(user)
    assert (is_let_in(browser), is_let_in(script)) == (True, True)

    change(admin, user, is_active=False)
    change(admin, user, is_active=True)
    linked.get(link)
    assert list(map(is_let_in, (browser, script, linked, admin))) == [False, False, False, True]

    user.refresh_from_db()
    linked.get(sign_in_link(user))
    assert is_let_in(linked)
    assert user.check_password("a long secret") == bool(password)


@pytest.mark.parametrize("change", [by_the_api, by_the_page])
@pytest.mark.parametrize("fields", [{"role": "engineer"}, {"role": "admin", "is_active": False}])
def test_an_admin_steps_down_only_if_another_remains(admin, change, fields):
    other = User.objects.create_user("other", role=Role.ADMIN, is_active=False)
    assert "would leave no admin" in change(admin, admin.user, **fields).text
    assert admin.get("/api/v1/users").status_code == 200

    by_the_api(admin, other, is_active=True)
    change(admin, admin.user, **fields)
    assert admin.get("/api/v1/users").status_code in (401, 403)


def test_the_last_admins_cannot_be_deleted(admin):
    assert "would leave no admin" in admin.delete(f"/api/v1/users/{admin.user.pk}").text
    both = [admin.user.pk, User.objects.create_user("other", role=Role.ADMIN).pk]
    action = {"action": "delete_selected", "_selected_action": both, "post": "yes"}
    assert "would leave no admin" in admin.post("/admin/accounts/user/", action).text
    assert (User.objects.count(), LogEntry.objects.count()) == (2, 0)
    assert admin.delete(f"/api/v1/users/{both[1]}").status_code == 204


@pytest.mark.parametrize(
    ("hours", "has_session", "has_token"),
    [(11, True, True), (13, False, True), (7 * 24 + 1, False, False)],
)
def test_access_through_single_sign_on_lapses(viewer, settings, hours, has_session, has_token):
    settings.OIDC_RP_CLIENT_ID = "opatlas"
    confirmed_at = timezone.now() - timedelta(hours=hours)
    User.objects.update(sso_subject="subject", sso_confirmed_at=confirmed_at)
    script, linked = script_of(viewer.user), Client()
    linked.get(sign_in_link(User.objects.get()))  # no other way in renews it
    assert list(map(is_let_in, (viewer, linked, script))) == [has_session, has_session, has_token]

    User.objects.update(sso_confirmed_at=timezone.now())
    assert is_let_in(script)
