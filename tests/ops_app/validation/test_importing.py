from importlib.resources import files

import pytest

from dashboard.importing.importers import Batch, OnClash
from dashboard.importing.pipeline import import_paths
from ops_app.validation import suites
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.hooks import simulate_starter_suites
from ops_app.validation.models import Run, Suite, SuiteCase
from tests.ops_app.validation.bench import case_file


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def names(suite):
    return [case.name for case in suite.cases.all()]


def stored():
    return {suite.name: names(suite) for suite in Suite.objects.all()}


def test_the_same_file_again_changes_nothing(imported, tmp_path):
    path = write(tmp_path / "ttk_kernel_norm.csv", case_file("a", "b"))
    first, second = imported(path), imported(path)
    assert (first["suites"], first["changed"]) == (1, True)
    assert (second["suites"], second["changed"]) == (1, False)
    suite = Suite.objects.get()
    assert (suite.name, suite.op, suite.revision, names(suite)) == (
        "norm",
        "rms_norm",
        1,
        ["a", "b"],
    )


def test_a_changed_file_updates_its_suite(imported, tmp_path):
    imported(write(tmp_path / "cases.csv", case_file("a")))
    imported(write(tmp_path / "cases.csv", case_file("b", "c")))
    assert names(Suite.objects.get()) == ["b", "c"]


def test_an_update_names_its_changes_and_keeps_the_urls_of_cases(imported, tmp_path):
    imported(write(tmp_path / "cases.csv", case_file("kept", "changed", "dropped")))
    url = SuiteCase.objects.get(name="changed").get_absolute_url()
    text = case_file("kept", "changed", "new").replace("changed,rms_norm", "changed,RmsNorm")
    [item] = imported(write(tmp_path / "cases.csv", text))["items"]
    assert (item["added"], item["updated"], item["removed"]) == (["new"], ["changed"], ["dropped"])
    assert SuiteCase.objects.get(name="changed").get_absolute_url() == url


@pytest.mark.parametrize("given", ["team/cases.csv", "team"])
def test_files_of_one_name_from_two_folders_are_two_suites(imported, tmp_path, given):
    for folder, case in (("mine", "a"), ("yours", "b"), ("yours", "c")):
        write(tmp_path / folder / "team/cases.csv", case_file(case))
        imported(tmp_path / folder / given)
    assert stored() == {"cases": ["a"], "cases-2": ["c"]}


def test_a_file_that_becomes_like_another_still_updates_its_own_suite(imported, tmp_path):
    for folder, case in (("mine", "a"), ("yours", "b"), ("yours", "a")):
        imported(write(tmp_path / folder / "cases.csv", case_file(case)))
    assert stored() == {"cases": ["a"], "cases-2": ["a"]}


@pytest.fixture(params=["edited on a page", "of unknown location"])
def clash(request, imported, tmp_path):
    """A changed file, whose suite must not be overwritten unasked."""
    path = write(tmp_path / "cases.csv", case_file("a"))
    imported(path)
    if request.param == "edited on a page":
        suites.save_case(Suite.objects.get(), read_cases(case_file("mine"), "")[0])
        assert not imported(path)["changed"]
    else:
        imported(write(path, case_file("a", "mine")))
        Suite.objects.update(location="")
    return write(path, case_file("a", "b"))


def test_a_clash_is_previewed_and_changes_nothing(clash):
    [question] = import_paths([clash], Batch())["questions"]
    assert (question["added"], question["removed"]) == (["b"], ["mine"])
    assert stored() == {"cases": ["a", "mine"]}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (OnClash.REPLACE, {"cases": ["c"]}),
        (OnClash.KEEP_BOTH, {"cases": ["a", "mine"], "cases-2": ["c"]}),
    ],
)
def test_after_an_answer_the_file_updates_its_suite_unasked(imported, clash, answer, expected):
    imported(clash, on_clash=answer)
    imported(write(clash, case_file("c")))
    assert stored() == expected


def test_an_edited_suite_does_not_hold_up_the_rest_of_its_folder(imported, tmp_path):
    for name in "xyz":
        write(tmp_path / f"tree/{name}.csv", case_file("a"))
    imported(tmp_path / "tree")
    suites.save_case(Suite.objects.get(name="y"), read_cases(case_file("mine"), "")[0])
    for name in "xyz":
        write(tmp_path / f"tree/{name}.csv", case_file("b"))
    report = import_paths([tmp_path / "tree"], Batch())
    assert [each["title"] for each in report["questions"]] == ["y"]
    assert report["items"][0]["removed"] == ["x: a", "z: a"]
    assert stored() == {"x": ["b"], "y": ["a", "mine"], "z": ["b"]}


def test_a_renamed_suite_still_follows_its_file(imported, tmp_path):
    imported(write(tmp_path / "cases.csv", case_file("a")))
    suites.save_suite(Suite.objects.get(), "Nightly", read_cases(case_file("a"), ""), None)
    imported(write(tmp_path / "cases.csv", case_file("b")))
    assert stored() == {"Nightly": ["b"]}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("given", ["cases.csv", ""])
def test_chinese_names_in_any_encoding(imported, tmp_path, encoding, given):
    (tmp_path / "cases.csv").write_bytes(("测试用例\r\n" + case_file("解码")).encode(encoding))
    imported(tmp_path / given)
    assert stored() == {"cases": ["解码"]}


def test_a_checkout_is_one_item_and_its_broken_test_file_is_a_warning(imported, tmp_path):
    for op in ("add", "mul", "sub"):
        write(tmp_path / f"tree/{op}/tests/ttk_kernel_{op}.csv", case_file("a", op=op))
    write(tmp_path / "tree/div/tests/ttk_kernel_div.csv", case_file())
    report = imported(tmp_path / "tree")
    assert [(item["title"], item["count"]) for item in report["items"]] == [("tree", 3)]
    assert report["items"][0]["added"] == ["add", "mul", "sub"]
    assert [each["file"] for each in report["warnings"]] == ["div/tests/ttk_kernel_div.csv"]


def test_a_faulty_row_is_named_and_nothing_is_stored(db, tmp_path):
    path = write(tmp_path / "cases.csv", case_file("a", "b").replace("b,rms_norm", "b,"))
    [problem] = import_paths([path], Batch())["problems"]
    assert (problem["line"], problem["message"]) == (3, "op_name: is empty")
    assert not Suite.objects.exists()


def test_a_file_that_lacks_a_column_is_told_which(db, tmp_path):
    path = write(tmp_path / "cases.csv", case_file("a").replace("op_name", "operator"))
    assert "no header row with op_name" in import_paths([path], Batch())["problems"][0]["message"]


def test_the_starter_set_has_a_simulation_that_passes_and_one_that_fails(imported, run_jobs):
    imported(files("ops_app.validation") / "starter")
    simulate_starter_suites()
    run_jobs()
    runs = {each.suite.op_key: each for each in Run.objects.all()}
    assert all(each.is_simulation for each in runs.values())
    assert runs["rmsnorm"].counts == {"passed": 8}
    assert runs["adamapplyone"].counts == {"passed": 2, "failed": 1, "broken": 1}
