import pytest
from django.test import Client

from dashboard.accounts.links import first_admin, sign_in_link
from dashboard.accounts.models import Role, Token, User

pytestmark = pytest.mark.django_db
JSON = "application/json"


def test_the_first_account_has_no_password_and_a_link():
    admin = first_admin()
    assert (admin.is_admin, admin.has_usable_password()) == (True, False)
    assert Client().get(sign_in_link(admin)).url == "/"


def test_a_user_sets_a_password_and_signs_in_with_it(viewer, client):
    password = "correct-horse-battery"
    viewer.post("/accounts/password/", {"new_password1": password, "new_password2": password})
    response = client.post("/accounts/sign-in/", {"username": "viewer", "password": password})
    assert response.url == "/"


def test_a_link_lets_a_forgotten_password_be_replaced_once(client):
    client.get(sign_in_link(User.objects.create_user("someone", password="forgotten")))
    for password in ("correct-horse-battery", "another-horse-battery"):
        client.post("/accounts/password/", {"new_password1": password, "new_password2": password})
    assert User.objects.get().check_password("correct-horse-battery")


def test_a_script_needs_the_old_password_to_set_a_new_one(viewer):
    token = {"Authorization": f"Bearer {Token.issue(viewer.user, 'script')[1]}"}

    def status(**body):
        return Client(headers=token).put("/api/v1/account/password", body, JSON).status_code

    assert status(new_password="short") == 422
    assert status(new_password="correct-horse") == 204
    assert status(new_password="another-horse") == 422
    assert status(new_password="another-horse", old_password="correct-horse") == 204
    assert User.objects.get().check_password("another-horse")


def test_django_flags_follow_the_role():
    user = User.objects.create_superuser("someone")
    assert user.role == Role.ADMIN
    user.role = Role.VIEWER
    user.save()
    assert (user.is_staff, user.is_superuser) == (False, False)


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
