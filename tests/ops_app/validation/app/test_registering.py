import json
import sys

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


def test_a_registered_golden_judges_a_command(opatlas, tmp_path, device, run):
    tree = tmp_path / "tree"
    tree.mkdir()
    (tree / "golden.py").write_text(GOLDEN)
    for _ in range(2):
        assert opatlas("goldens", "add", tree, "--python", sys.executable).status == 0
    [listed] = json.loads(opatlas("goldens", "list", "--json").out)["trees"]
    assert (listed["folder"], listed["operators"]) == (str(tree), 1)

    suite = save_suite(Suite(), "mine", read_cases(case_file("a", "b", op="MyNorm"), ""), None)
    device.set_fault("b", "tail")
    good, bad = run(of=suite).results.all()
    assert (good.status, bad.status) == ("passed", "failed")
    assert good.outcome.reference.startswith("golden script golden.py")

    assert opatlas("goldens", "remove", tree).status == 0
    assert "has no reference" in run(of=suite).results.first().outcome.message


def test_removing_a_command_pauses_its_schedules(opatlas, device, suite):
    SuiteSchedule.objects.create(suite=suite, candidate="npu", cron="0 2 * * *")
    assert "device.py" in opatlas("candidates", "list").out
    assert opatlas("candidates", "remove", "npu").status == 0
    assert SuiteSchedule.objects.get().next_run_at is None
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
