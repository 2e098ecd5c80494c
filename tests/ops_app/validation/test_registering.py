import json
import sys

import numpy as np
import pytest

from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.models import Suite, SuiteSchedule
from ops_app.validation.suites import save_suite
from tests.ops_app.validation.bench import case_file

GOLDEN = """
import numpy as np
__golden__ = {"kernel": {"my_norm": "norm"}}

def norm(x, gamma, **kwargs):
    rstd = 1 / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)
    return x * rstd * gamma, rstd
"""


@pytest.fixture
def tree(db, opatlas, tmp_path):
    tree = tmp_path / "tree"
    tree.mkdir()
    (tree / "golden.py").write_text(GOLDEN)
    assert opatlas("goldens", "add", tree, "--python", sys.executable).status == 0
    return tree


@pytest.fixture
def cases(tmp_path):
    (tmp_path / "cases.csv").write_text(case_file("a", "b", op="MyNorm"))
    return tmp_path / "cases.csv"


def test_validate_uses_what_is_registered(opatlas, tree, device, cases, tmp_path):
    device.set_fault("b", "tail")
    outcome = opatlas("validate", cases, "--candidate", "npu", "--json", "--keep", tmp_path / "bad")
    results = json.loads(outcome.out)["cases"]
    assert (outcome.status, [each["status"] for each in results]) == (1, ["passed", "failed"])
    assert results[0]["reference"].startswith("golden script")
    assert [path.name for path in (tmp_path / "bad").iterdir()] == ["b"]
    assert opatlas("validate", cases, "--candidate", "npu", "--case", "a").status == 0
    assert "has no case c" in opatlas("validate", cases, "--candidate", "npu", "--case", "c").err
    assert opatlas("validate", cases, "--candidate", "absent").status == 2


def test_prepared_folders_go_to_a_device_and_back(opatlas, tree, cases, tmp_path):
    out = tmp_path / "data"
    assert opatlas("prepare", cases, "--out", out).status == 0
    assert "is not empty" in opatlas("prepare", cases, "--out", out).err
    for golden in out.glob("*/golden_*"):
        golden.rename(golden.with_name(golden.name.replace("golden", "output")))
    assert opatlas("validate", out / "cases.csv", "--outputs", out).status == 0


def test_reference_calls_a_registered_script(opatlas, tree, tmp_path):
    np.save(tmp_path / "input_0_float32.npy", np.float32([[3000, -3000]]))
    np.save(tmp_path / "input_1_float32.npy", np.float32([2, 5]))
    assert opatlas("reference", "MyNorm", tmp_path).status == 0
    golden = np.fromfile(tmp_path / "golden_0_float32__shape_1x2.bin", np.float32)
    assert golden == pytest.approx([2, -5])


def test_a_disabled_case_needs_no_reference(suite, run):
    suite.cases.update(cells=suite.cases.first().cells | {"op_name": "No", "is_enabled": "False"})
    assert run("simulation").counts == {"skipped": 2}


def test_a_registered_golden_judges_a_command(opatlas, tree, device, run):
    assert opatlas("goldens", "add", tree, "--python", sys.executable).status == 0
    [listed] = json.loads(opatlas("goldens", "list", "--json").out)["trees"]
    assert (listed["folder"], listed["operators"]) == (str(tree), 1)

    suite = save_suite(Suite(), "mine", read_cases(case_file("a", "b", op="MyNorm"), ""), None)
    device.set_fault("b", "tail")
    good, bad = run(of=suite).results.all()
    assert (good.status, bad.status) == ("passed", "failed")
    assert str(good.outcome.reference).startswith("golden script golden.py")

    assert opatlas("goldens", "remove", tree).status == 0
    assert "has no reference" in str(run(of=suite).results.first().outcome.message)


def test_a_command_is_listed_and_removed(opatlas, device, suite):
    SuiteSchedule.objects.create(suite=suite, candidate="npu", cron="0 2 * * *")
    assert "device.py" in opatlas("candidates", "list").out
    assert "of norms can no longer run" in opatlas("candidates", "remove", "npu").out
    assert json.loads(opatlas("candidates", "list", "--json").out) == {"candidates": []}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["candidates", "add", "simulation", "true"], "built-in candidate"),
        (["candidates", "add", "two words", "true"], "letters, digits"),
        (["candidates", "add", "npu", "./absent"], "not a program"),
        (["candidates", "remove", "npu"], "no command npu"),
        (["goldens", "add", ".", "--python", sys.executable], "has no script"),
        (["goldens", "remove", "."], "is not registered"),
    ],
)
def test_bad_input(db, opatlas, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    outcome = opatlas(*arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_suites_are_narrowed_to_those_with_a_reference(viewer, tree):
    for op in ("rms_norm", "MyNorm", "Unheard"):
        save_suite(Suite(), op, read_cases(case_file("a", op=op), ""), None)

    def listed(choice):
        suites = viewer.get(f"/api/v1/validation/suites?has_reference={choice}").json()["items"]
        return {suite["name"] for suite in suites}

    assert listed("true") == {"rms_norm", "MyNorm"}
    assert listed("false") == {"rms_norm", "MyNorm", "Unheard"}
