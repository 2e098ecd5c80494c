from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from ops_app.catalogue.models import Release, Text
from ops_app.catalogue.releases import pick_release
from tests.ops_app.catalogue.test_pages import listed, text
from tests.ops_app.catalogue.trees import repository, source

pytestmark = pytest.mark.usefixtures("two_releases")


def address(name):
    return f"/operators/releases/{pick_release(name).pk}"


def names():
    return [release.name for release in Release.objects.by_precedence()]


def test_pinning_and_deleting(viewer, engineer):
    url = address("9.0")
    engineer.post(f"{url}/pin/")
    assert listed(viewer.get("/operators/")) == ["Gelu"]
    engineer.post(f"{url}/delete/")
    assert listed(viewer.get("/operators/")) == ["Gelu", "RmsNorm"]
    assert Text.objects.count() == 3


def test_a_renamed_release_takes_no_more_unnamed_imports(engineer, imported, old_tree, new_tree):
    imported(old_tree)
    engineer.post(f"{address('imported')}/rename/", {"name": " 8.5 "})
    imported(repository(new_tree.with_name("other"), abs=source("Abs")))
    assert names() == ["8.0", "imported-2", "8.5", "9.0"]
    assert pick_release("8.5").operator_count == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("8.0", "Another release has"), ("starter", "kept for the starter"), (" ", "required")],
)
def test_a_bad_name_changes_nothing(engineer, name, message):
    assert message in text(engineer.post(f"{address('9.0')}/rename/", {"name": name}, follow=True))
    url = f"/api/v1/releases/{pick_release('9.0').pk}"
    answer = engineer.patch(url, {"name": name, "is_pinned": True}, "application/json")
    assert (answer.status_code, message in answer.text) == (422, True)
    assert names() == ["8.0", "9.0"]


def test_the_api_renames_without_unpinning(engineer):
    url = f"/api/v1/releases/{pick_release('9.0').pk}"
    for change in ({"is_pinned": True}, {"name": "nine"}):
        engineer.patch(url, change, "application/json")
    assert names() == ["nine", "8.0"]


def test_a_tree_comes_out_again_but_not_the_last(engineer, imported, tmp_path):
    imported(repository(tmp_path / "wrong", abs=source("Abs")), release="8.0")
    assert listed(engineer.get("/operators/")) == ["Abs", "Gelu", "RmsNorm"]
    engineer.post(f"{address('8.0')}/remove-tree/", {"name": "wrong"})
    assert listed(engineer.get("/operators/")) == ["Gelu", "RmsNorm"]
    assert (pick_release("8.0").operator_count, Text.objects.count()) == (2, 4)
    url = f"/api/v1/releases/{pick_release('8.0').pk}/trees?name="
    assert "has no part 'wrong'" in engineer.delete(f"{url}wrong").text
    assert "delete the release" in engineer.delete(f"{url}ops").text


def test_the_tabs_stay_in_the_chosen_release(viewer):
    assert 'href="/operators/porting/?release=9.0"' in viewer.get("/operators/?release=9.0").text


def test_links_outlive_a_rename(engineer, imported, new_tree):
    for old, new in (("8.0", "eight"), ("eight", "VIII")):
        engineer.post(f"{address(old)}/rename/", {"name": new})
    for page in ("?release=8.0", "op/RmsNorm/?release=eight", "diff/?old=8.0&new=9.0"):
        assert "RmsNorm" in text(engineer.get(f"/operators/{page}"))
    imported(new_tree, release="8.0")
    assert listed(engineer.get("/operators/?release=8.0")) == ["Gelu"]


def test_the_default_that_follows_a_deleted_one_stays(engineer, imported, old_tree):
    engineer.post(f"{address('8.0')}/delete/")
    imported(old_tree, release="10.0")
    assert names() == ["9.0", "10.0"]


def test_an_upgraded_home_keeps_its_default():
    migration = import_module("ops_app.catalogue.migrations.0002_locations_and_lists")
    Release.objects.update(is_pinned=False)
    migration.pin_default_release(apps, connection.schema_editor())
    assert Release.objects.get(is_pinned=True).name == "9.0"


@pytest.mark.parametrize(
    ("query", "pair"),
    [
        ("", "7.5 8.0"),
        ("release=7.5", "7.5 8.0"),
        ("release=10.0", "9.0 10.0"),
        ("new=9.0", "8.0 9.0"),
        ("old=9.0&new=8.0", "9.0 8.0"),
    ],
)
def test_a_diff_runs_from_the_older_release(viewer, imported, new_tree, query, pair):
    for name in ("10.0", "7.5", ""):
        imported(new_tree, release=name)
    context = viewer.get(f"/operators/diff/?{query}").context
    assert f"{context['old']} {context['new']}" == pair


def test_a_porting_form_with_a_slip_keeps_its_release(viewer):
    page = viewer.post("/operators/porting/", {"release": "9.0", "operators": "1"})
    assert '<option value="9.0" selected>' in page.text
