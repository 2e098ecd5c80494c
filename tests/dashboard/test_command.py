import os
import subprocess
import sys

import pytest

from dashboard.cli.dispatch import build_command
from tests.conftest import ROOT
from tests.dashboard.importing.samples import RULES


def run(*args, **variables):
    command = [sys.executable, ROOT / "manage.py", *args]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize(("typed", "meant"), [("improt", "import"), ("ops lnt", "lint")])
def test_a_slip_gets_a_suggestion_and_makes_no_home(tmp_path, typed, meant):
    done = run(*typed.split(), OPATLAS_HOME=str(tmp_path / "home"))
    assert done.returncode == 2
    assert f"Did you mean '{meant}'?" in done.stderr
    assert not (tmp_path / "home").exists()


def test_a_character_that_the_terminal_lacks_is_escaped(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES.replace("npu_linear", "线性"))
    versions = "--cann", "8.0.0", "--torch", "2.1.0"
    done = run(
        "rules", "show", *versions, "--rules", tmp_path / "rules.yaml", PYTHONIOENCODING="latin-1"
    )
    assert done.returncode == 0
    assert "torch_npu.\\u7ebf\\u6027" in done.stdout


def test_an_app_needs_no_commands(monkeypatch):
    monkeypatch.setattr("dashboard.cli.dispatch.FEATURE_APPS", ("dashboard.ui", "tiling_app"))
    assert {"serve", "tile"} <= set(build_command().subcommands)
