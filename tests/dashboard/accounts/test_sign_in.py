import pytest
from django.test import Client

from dashboard.accounts.links import first_admin, sign_in_link
from dashboard.accounts.models import Role, User

pytestmark = pytest.mark.django_db


def test_the_first_account_has_no_password_and_a_link_that_works_once():
    admin = first_admin()
    assert (admin.is_admin, admin.has_usable_password()) == (True, False)
    link = sign_in_link(admin)
    assert Client().get(link).url == "/"
    assert Client().get(link).url == "/accounts/sign-in/"


def test_a_user_sets_a_password_and_signs_in_with_it(viewer, client):
    password = "correct-horse-battery"
    viewer.post("/accounts/password/", {"new_password1": password, "new_password2": password})
    response = client.post("/accounts/sign-in/", {"username": "viewer", "password": password})
    assert response.url == "/"


def test_guessing_is_locked_out(client, settings):
    User.objects.create_user("someone", password="right")
    for _ in range(settings.AXES_FAILURE_LIMIT):
        client.post("/accounts/sign-in/", {"username": "someone", "password": "wrong"})
    response = client.post("/accounts/sign-in/", {"username": "someone", "password": "right"})
    assert response.status_code == 429


def test_django_flags_follow_the_role():
    user = User.objects.create_superuser("someone")
    assert user.role == Role.ADMIN
    user.role = Role.VIEWER
    user.save()
    assert (user.is_staff, user.is_superuser) == (False, False)


def test_user_add_prints_a_link_and_refuses_a_taken_name(opatlas, client):
    link = opatlas("user", "add", "someone", "--role", "engineer").out.strip()
    client.get(link)
    assert client.get("/api/v1/account").json()["role"] == "engineer"
    assert opatlas("user", "add", "someone").status == 2


def test_an_admin_adds_a_user(admin):
    fields = {"username": "new", "role": Role.ENGINEER, "usable_password": "false"}
    admin.post(
        "/admin/accounts/user/add/", fields | {"tokens-TOTAL_FORMS": 0, "tokens-INITIAL_FORMS": 0}
    )
    assert User.objects.get(username="new").is_staff


def test_used_links_lock_nobody_out(settings):
    for _ in range(settings.AXES_FAILURE_LIMIT + 1):
        Client().get("/accounts/link/?sesame=used")
    assert Client().get(sign_in_link(first_admin())).url == "/"


def test_behind_a_proxy_a_guesser_locks_out_only_their_own_address(settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.AXES_FAILURE_LIMIT = 2
    User.objects.create_user("someone", password="right")

    def sign_in(addresses, password):
        client = Client(headers={"X-Forwarded-For": addresses})
        fields = {"username": "someone", "password": password}
        return client.post("/accounts/sign-in/", fields).status_code

    assert [sign_in(f"192.0.2.{claimed}, 192.0.2.9", "wrong") for claimed in (1, 2)] == [200, 429]
    assert sign_in("192.0.2.1", "right") == 302
