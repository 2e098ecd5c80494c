from importlib.resources import files

import pytest

from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from ops_app.validation import suites
from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.models import Suite
from tests.ops_app.validation.bench import case_file


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def names(suite):
    return [case.name for case in suite.cases.all()]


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


def test_files_of_one_name_for_two_operators_are_two_suites(imported, tmp_path):
    imported(write(tmp_path / "cases.csv", case_file("a")))
    imported(write(tmp_path / "cases.csv", case_file("a", op="layer_norm")))
    assert Suite.objects.count() == 2


def test_edits_made_in_the_page_are_never_overwritten(imported, tmp_path):
    path = write(tmp_path / "cases.csv", case_file("a"))
    imported(path)
    suites.save_case(Suite.objects.get(), read_cases(case_file("mine"), "")[0])
    assert not imported(path)["changed"]
    imported(write(path, case_file("b")))
    assert list(map(names, Suite.objects.order_by("pk"))) == [["a", "mine"], ["b"]]


def test_a_checkout_is_one_item_and_its_broken_test_file_is_a_warning(imported, tmp_path):
    for op in ("add", "mul", "sub"):
        write(tmp_path / f"tree/{op}/tests/ttk_kernel_{op}.csv", case_file("a", op=op))
    write(tmp_path / "tree/div/tests/ttk_kernel_div.csv", case_file())
    report = imported(tmp_path / "tree")
    assert [(item["title"], item["count"]) for item in report["items"]] == [("tree", 3)]
    assert [each["file"] for each in report["warnings"]] == ["div/tests/ttk_kernel_div.csv"]


def test_a_faulty_row_is_named_and_nothing_is_stored(db, tmp_path):
    path = write(tmp_path / "cases.csv", case_file("a", "b").replace("b,rms_norm", "b,"))
    [problem] = import_paths([path], Batch())["problems"]
    assert (problem["line"], problem["message"]) == (3, "op_name: is empty")
    assert not Suite.objects.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (case_file("a").encode("utf-16"), "is not UTF-8"),
        (case_file("a").replace("op_name", "operator").encode(), "no header row with op_name"),
    ],
)
def test_a_file_that_is_nearly_right_gets_its_cause(db, tmp_path, content, message):
    (tmp_path / "cases.csv").write_bytes(content)
    assert message in import_paths([tmp_path / "cases.csv"], Batch())["problems"][0]["message"]


def test_the_starter_suite_passes_its_simulation(imported, run):
    imported(files("ops_app.validation") / "starter")
    starter = Suite.objects.get(origin="starter")
    assert run("simulation", starter).counts == {"passed": starter.case_count}
