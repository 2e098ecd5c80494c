import json
import shutil

import pytest

from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import aicpu_json, ops_info_json, repository, source, write


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        ("rms_norm bf16 --chip A2", 0, "RmsNorm on ascend910b: yes (aicore)"),
        ("RmsNorm x=bf16 --chip 950", 1, "x: bfloat16 → float16 (lossy)"),
        ("Gelu --chip 950", 1, "Gelu on ascend950: unknown"),
        ("RmsNrom --chip 950", 2, "is it RmsNorm?"),
        ("Gelu --chip z80", 2, "not a known chip"),
    ],
)
def test_check(opatlas, old_tree, words, status, printed):
    outcome = opatlas("ops", "check", *words.split(), "--path", old_tree)
    assert outcome.status == status
    assert printed in outcome.out + outcome.err


def test_check_joins_a_repository_and_an_installation(opatlas, old_tree, tmp_path):
    name = "aic-ascend950-ops-info.json"
    cann = write(tmp_path, {name: ops_info_json("Gelu")}) / name
    words = "Gelu", "fp16", "--chip", "950", "--path", old_tree, "--path", cann, "--json"
    assert json.loads(opatlas("ops", "check", *words).out)["basis"] == "installed"


@pytest.mark.usefixtures("two_releases")
def test_commands_take_imported_releases(opatlas):
    check = "ops", "check", "Gelu", "int8", "--chip", "910b"
    assert (opatlas(*check).status, opatlas(*check, "--release", "9.0").status) == (1, 0)
    assert opatlas("ops", "diff", "8.0", "9.0").status == 1
    assert "no release 7; there are: 8.0, 9.0" in opatlas("ops", "diff", "7", "9.0").err


@pytest.mark.usefixtures("two_releases")
def test_commands_pass_over_a_release_with_none_of_the_operators(opatlas, imported, tmp_path):
    imported(repository(tmp_path / "mine", abs=source("Abs")), make_default=True)
    ported = opatlas("ops", "port", "--from", "910b", "--to", "950", "RmsNorm", "Other")
    assert (ported.status, ported.out.splitlines()[-1]) == (1, "Release: 8.0")
    assert "is it Abs?" in opatlas("ops", "check", "Abss", "--chip", "950").err


def test_lint_names_the_file_inside_an_archive(opatlas, old_tree, tmp_path):
    archive = shutil.make_archive(tmp_path / "old", "zip", old_tree.parent)
    [problem] = json.loads(opatlas("ops", "lint", archive, "--json").out)["problems"]
    assert problem["file"] == f"{archive}/math/gelu/op_host/gelu_def.cpp"


def test_diff_fails_only_on_a_breaking_change(opatlas, old_tree, new_tree, tmp_path):
    archive = shutil.make_archive(tmp_path / "old", "gztar", old_tree.parent)
    assert opatlas("ops", "diff", archive, old_tree).out == "Changes: 0. Breaking: 0.\n"
    breaking = opatlas("ops", "diff", old_tree, new_tree, "--json")
    assert (breaking.status, json.loads(breaking.out)["breaking"]) == (1, 1)
    files = (next(root.rglob("gelu_def.cpp")) for root in (old_tree, new_tree))
    assert opatlas("ops", "diff", *files).status == 0


def test_diff_does_not_call_an_unreadable_file_a_removal(opatlas, old_tree, new_tree):
    repository(new_tree, rms_norm=definition("Missing();"))
    outcome = opatlas("ops", "diff", old_tree, new_tree)
    assert (outcome.status, "removed" in outcome.out) == (2, False)
    assert "rms_norm_def.cpp:3" in outcome.err


def test_diff_sees_through_the_folder_that_wraps_an_archive(opatlas, tmp_path):
    repository(tmp_path / "ops-1", gelu=source("Gelu"), relu=source("Relu"))
    repository(tmp_path / "ops-2", gelu=source("Gelu"), relu=source("Relu", more="Mystery();"))
    zips = [shutil.make_archive(tmp_path / n, "zip", tmp_path, n) for n in ("ops-1", "ops-2")]
    outcome = opatlas("ops", "diff", *zips, "--json")
    assert (outcome.status, json.loads(outcome.out)["changes"]) == (2, [])


def test_lint(opatlas, old_tree):
    assert [opatlas("ops", "lint", old_tree, *more).status for more in ((), ["--strict"])] == [0, 1]
    repository(old_tree, gelu=source(chips="ascend91b"))
    outcome = opatlas("ops", "lint", old_tree, "--json")
    [problem] = json.loads(outcome.out)["problems"]
    assert outcome.status == 1
    assert problem["file"] == str(old_tree / "math/gelu/op_host/gelu_def.cpp")
    assert (problem["line"], problem["code"], problem["severity"]) == (5, "misspelt-chip", "error")
    assert 'is "ascend910b" meant' in problem["message"]
    assert opatlas("ops", "lint", repository(old_tree, gelu=definition("Missing();"))).status == 2


def test_port(opatlas, old_tree, tmp_path):
    port = "ops", "port", "--from", "910b", "--to", "950", "--path", old_tree
    everything = opatlas(*port)
    assert (everything.status, "x, y: bfloat16" in everything.out) == (1, True)
    listed = opatlas(*port, "--file", write(tmp_path, {"l": "gelu"}) / "l", "--json")
    assert (listed.status, json.loads(listed.out)["counts"]) == (1, {"unknown": 1})
    assert "none was compared" in listed.err
    assert opatlas(*port, "RmsNorm:fp16", "Gelu").status == 0


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [("aic-ascend950-ops-info.json", ops_info_json()), ("tf_kernel.json", aicpu_json())],
    ids=["ops-info", "AI CPU"],
)
def test_lint_and_dump_take_an_installations_files(opatlas, tmp_path, name, content, in_folder):
    path = write(tmp_path, {name: content}) / ("" if in_folder else name)
    assert json.loads(opatlas("ops", "dump", path).out)["inputs"][0]["name"] == "x"
    assert opatlas("ops", "lint", path).out == "Files: 1. Errors: 0. Warnings: 0.\n"
    write(tmp_path, {name: content[:-1]})
    assert opatlas("ops", "lint", path).status == 2


def test_lint_finds_no_error_in_the_vendors_samples(opatlas, shared):
    assert opatlas("ops", "lint", shared / "samples").status == 0
