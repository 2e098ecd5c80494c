"""An installed OpAtlas does the main job, far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
import requests

from tests.conftest import ROOT
from tests.support.main_job import run_main_job
from tests.support.servers import Installation

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI"), reason="installs every dependency afresh; set CI=1 to run it"
)


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_from_an_installation(source, environment, tmp_path):
    pip = [environment / "python", "-m", "pip", "--quiet"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    run(*pip, "uninstall", "--yes", "opatlas")
    run(*pip, "install", package)

    installation = Installation(tmp_path / "home", shutil.which("opatlas", path=environment))
    assert str(ROOT) not in installation.shell("import dashboard; print(dashboard.__file__)")
    with installation.serving():
        run_main_job(installation.api())
        session = requests.Session()
        home = session.get(installation.sign_in_link(), headers={"Accept-Language": "zh-CN"})
        assert "算子" in home.text
        for asset in ("dashboard/opatlas.css", "plotly/plotly.min.js", "admin/css/base.css"):
            assert session.get(f"{installation.url}/static/{asset}").ok
    assert "warning:" not in installation.log.read_text()
