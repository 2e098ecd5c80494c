import pytest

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
    assert names() == ["imported", "8.5", "8.0", "9.0"]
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


def test_a_few_loose_files_do_not_seem_to_be_all(viewer, imported, tmp_path):
    imported(repository(tmp_path / "mine", abs=source("Abs")))
    for page in ("", "porting/", "coverage/", "lint/"):
        assert "More operators are in: 8.0 (2) " in text(viewer.get(f"/operators/{page}"))
    assert "Operators in 8.0" in text(viewer.get("/"))


def test_a_porting_form_with_a_slip_keeps_its_release(viewer):
    page = viewer.post("/operators/porting/", {"release": "9.0", "operators": "1"})
    assert '<option value="9.0" selected>' in page.text
