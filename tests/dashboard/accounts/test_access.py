"""Walks every URL as each role and as nobody, against each app's access.yaml.

Pages are listed by who may read and who may post. "public" is viewers, and strangers too under
OPATLAS_PUBLIC_READ.
"""

import re

import pytest
import yaml
from django.test import Client

from dashboard.accounts.models import Role, Token, User
from tests.conftest import ROOT
from tests.support.routes import api_operations, page_routes

TABLES = [yaml.safe_load(path.read_text()) for path in sorted(ROOT.glob("tests/**/access.yaml"))]
PAGES = {route: who.split() for t in TABLES for who, rows in t["pages"].items() for route in rows}
OPERATIONS = {each: who for t in TABLES for who, rows in t["api"].items() for each in rows}
RANKS = ["anyone", "public", "viewers", "engineers", "admins"]

# This refuses everyone who leaves out the parameters that the admin's own pages send.
NEEDS_PARAMETERS = ("GET", "/admin/autocomplete/")


def requests_to_make():
    for route, (reader, writer) in PAGES.items():
        yield from [("GET", route, reader), ("POST", route, writer)]
    for operation, who in OPERATIONS.items():
        yield *operation.split(), who
    yield from [("GET", f"/api/v1/{page}", "viewers") for page in ("docs", "openapi.json")]


def is_refusal(response):
    sent_to_sign_in = re.match(r"/(accounts/sign-in|admin/login)/\?", response.get("Location", ""))
    return response.status_code in (401, 403) or bool(sent_to_sign_in)


def test_the_table_knows_every_url():
    assert set(page_routes()) == set(PAGES)
    assert set(api_operations()) == set(OPERATIONS)


@pytest.mark.parametrize(
    ("rank", "role", "by_token"),
    [
        ("anyone", None, False),
        ("public", None, False),
        ("viewers", Role.VIEWER, False),
        ("viewers", Role.VIEWER, True),
        ("engineers", Role.ENGINEER, False),
        ("admins", Role.ADMIN, False),
    ],
)
def test_each_url_admits_whom_the_table_says(db, settings, rank, role, by_token):
    settings.OPATLAS_PUBLIC_READ = rank == "public"
    other = User.objects.create_user("other", pk=999)  # no other row has this id
    user = role and User.objects.create_user("walker", role=role)
    headers = {"Authorization": f"Bearer {Token.issue(user, 'walk')[1]}"} if by_token else {}

    wrong = []
    for method, route, who in requests_to_make():
        client = Client(headers=headers)
        if user and not by_token:
            client.force_login(user, "dashboard.accounts.backends.RoleBackend")
        path = re.sub(r"\(\?P<.*|<[^>]*>|\{[^}]*\}", str(other.pk), route)
        admitted = not is_refusal(client.generic(method, path))
        expected = RANKS.index(rank) >= RANKS.index(who) and (method, route) != NEEDS_PARAMETERS
        if admitted != expected:
            wrong.append((method, route, "admitted" if admitted else "refused"))
    assert wrong == []
