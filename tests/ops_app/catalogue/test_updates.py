"""What an import replaces in a release, and when it asks first."""

import shutil

import pytest
from django.db.models import CharField
from django.db.models.functions import Cast

from dashboard.importing import pipeline
from dashboard.importing.importers import Batch, OnClash, SourceFile
from ops_app.catalogue.changes import usual_pair
from ops_app.catalogue.engine.support import will_it_run
from ops_app.catalogue.findings import lint_release
from ops_app.catalogue.models import File, Release, Text
from ops_app.catalogue.releases import catalogue_of, find_entry, pick_release
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import ops_info_json, repository, source, write

pytestmark = pytest.mark.django_db

CEIL, NARROW_CEIL = source("Ceil", "FLOAT BF16"), source("Ceil", "FLOAT")
CEIL_PATH = "math/ceil/op_host/ceil_def.cpp"


@pytest.fixture
def checkout(tmp_path):
    root = repository(tmp_path / "upstream/ops", ceil=CEIL, abs=source("Abs"))
    return write(root, {"math/ceil/README.md": "# Ceil"})


@pytest.fixture
def fork(tmp_path):
    return repository(tmp_path / "fork/ops", ceil=NARROW_CEIL)


def bring(*paths, is_upload=False, release="9.0", **options):
    batch = Batch(release, **options)
    given = [SourceFile(path, path.name, given="" if is_upload else str(path)) for path in paths]
    return pipeline.store(pipeline.parse(given, batch), batch)


def account(items):
    [item] = items
    return item["added"], item["updated"], item["removed"]


def names():
    return list(catalogue_of(pick_release("")).entries)


def takes_bf16():
    return will_it_run(find_entry("Ceil"), "950", {"x": "DT_BF16"}).verdict


def archive(folder):
    return folder.parent / shutil.make_archive(folder.parent / "master", "gztar", folder)


@pytest.mark.parametrize("release", ["9.0", ""])
def test_the_same_folder_again_updates_and_says_what_changed(checkout, release):
    assert account(bring(checkout, release=release)["items"]) == (["Abs", "Ceil"], [], [])
    shutil.rmtree(checkout / "math/abs")
    repository(checkout, ceil=NARROW_CEIL, neg=source("Neg"))
    assert account(bring(checkout, release=release)["items"]) == (["Neg"], ["Ceil"], ["Abs"])
    assert (names(), takes_bf16()) == (["Ceil", "Neg"], "no")
    assert (Release.objects.count(), Text.objects.count()) == (1, 3)


@pytest.mark.parametrize("pack", [lambda folder: folder, archive], ids=["folder", "archive"])
def test_a_namesake_from_another_path_goes_beside(checkout, fork, pack):
    bring(pack(checkout))
    assert account(bring(pack(fork))["items"]) == ([], ["Ceil"], [])
    assert (names(), takes_bf16()) == (["Abs", "Ceil"], "unknown")
    repository(fork, ceil=CEIL + "// again")
    bring(pack(fork))
    assert (len(find_entry("Ceil").definitions), takes_bf16()) == (2, "yes")


def test_a_folder_of_another_name_removes_nothing(checkout, tmp_path):
    bring(repository(checkout, neg=source("Neg")))
    bring(repository(tmp_path / "ops-fork", ceil=NARROW_CEIL, neg=source("Neg")))
    assert names() == ["Abs", "Ceil", "Neg"]


@pytest.mark.parametrize(
    ("answer", "left", "verdict"),
    [(OnClash.REPLACE, ["Ceil"], "no"), (OnClash.KEEP_BOTH, ["Abs", "Ceil"], "unknown")],
)
def test_an_uploaded_namesake_asks_first(checkout, fork, answer, left, verdict):
    bring(archive(checkout), is_upload=True)
    upload = archive(fork)
    assert account(bring(upload, is_upload=True)["questions"]) == ([], ["Ceil"], ["Abs"])
    assert (names(), takes_bf16()) == (["Abs", "Ceil"], "yes")
    bring(upload, is_upload=True, on_clash=answer)
    assert (names(), takes_bf16()) == (left, verdict)
    again = bring(upload, is_upload=True)
    assert (again["changed"], again["questions"]) == (False, [])


@pytest.mark.parametrize("is_upload", [True, False])
@pytest.mark.parametrize("name", ["ceil_def.cpp", "ceil_def (1).cpp"])
def test_an_edited_file_asks_and_then_takes_the_old_ones_place(checkout, tmp_path, name, is_upload):
    bring(checkout)
    edited = write(tmp_path, {name: NARROW_CEIL}) / name
    assert account(bring(edited, is_upload=is_upload)["questions"]) == ([], ["Ceil"], [])
    bring(edited, is_upload=is_upload, on_clash=OnClash.REPLACE)
    [only] = find_entry("Ceil").definitions
    assert (only.tree, only.operator.file, takes_bf16()) == ("ops", CEIL_PATH, "no")
    assert only.readme.file == "math/ceil/README.md"
    assert not bring(edited, is_upload=is_upload)["questions"]


def test_an_edited_ops_info_file_asks_too(tmp_path):
    name = "aic-ascend950-ops-info.json"
    bring(write(tmp_path / "cann", {f"config/{name}": ops_info_json()}))
    edited = write(tmp_path, {name: ops_info_json(dtypes="int8")}) / name
    assert account(bring(edited)["questions"]) == ([], ["Op"], [])


@pytest.mark.parametrize("part", [CEIL_PATH, "math/ceil"])
def test_a_part_of_a_stored_folder_updates_in_place(checkout, part):
    bring(checkout)
    repository(checkout, ceil=NARROW_CEIL)
    assert account(bring(checkout / part)["items"]) == ([], ["Ceil"], [])
    assert (names(), takes_bf16(), find_entry("Ceil").category) == (["Abs", "Ceil"], "no", "math")
    assert not bring(checkout)["changed"]


def test_a_tree_of_0_2_0_learns_its_path_from_the_same_content_and_else_asks(checkout, fork):
    bring(checkout)
    File.objects.update(location="", version="0.1", digest=Cast("pk", CharField()))
    assert account(bring(fork)["questions"]) == ([], ["Ceil"], ["Abs"])
    same = bring(checkout)
    assert (same["changed"], same["questions"]) == (False, [])
    assert account(bring(repository(checkout, ceil=NARROW_CEIL))["items"]) == ([], ["Ceil"], [])


@pytest.mark.parametrize("is_upload", [True, False])
def test_a_single_file_that_fails_is_listed_by_lint_until_it_is_mended(
    checkout, tmp_path, is_upload
):
    def unevaluated():
        return [each.finding.file for each in lint_release(pick_release("9.0"))]

    bring(checkout)
    for body in ("Missing();", "StillMissing();"):
        file = write(tmp_path, {"new_def.cpp": definition(body)}) / "new_def.cpp"
        bring(file, is_upload=is_upload)
        assert unevaluated() == ["new_def.cpp"]
    file.write_text(source("New"))
    bring(file, is_upload=is_upload)
    assert (unevaluated(), names()) == ([], ["Abs", "Ceil", "New"])


@pytest.mark.parametrize("release", ["", "new"])
def test_a_failing_file_alone_reaches_lint_and_takes_no_default(
    checkout, fork, tmp_path, viewer, release
):
    bad = write(tmp_path, {"b_def.cpp": definition("Missing();")}) / "b_def.cpp"
    bring(fork, release="starter")
    [item] = bring(bad, release=release, make_default=True)["items"]
    assert "Missing" in viewer.get(item["url"]).text
    assert pick_release("").name == "starter"
    bring(checkout)
    assert pick_release("").name == "9.0"
    assert usual_pair(pick_release(""), Release.objects.all()) == (pick_release(""),) * 2


def test_the_default_changes_only_when_someone_says_so(checkout, fork):
    bring(fork, release="starter")
    bring(checkout)
    for release in ("", "10.0"):
        bring(fork, release=release)
    assert pick_release("").name == "9.0"
    bring(fork, release="10.0", make_default=True)
    assert pick_release("").name == "10.0"
