import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings as hypothesis_settings

from dashboard.cli import main

pytest_plugins = ["tests.support.browser", "tests.support.django", "tests.support.servers"]

ROOT = Path(__file__).resolve().parent.parent

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "transactional_db"} & {
            *item.fixturenames
        }:
            item.add_marker("database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program, so there a test may skip only for lack of outside data."""
    report = yield
    if report.skipped and os.environ.get("CI") and "outside data" not in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def shared():
    """Vendor samples and expected results, which are not part of the project."""
    folder = Path(os.environ.get("OPATLAS_SHARED", ROOT.parent / "shared"))
    if not (folder / "samples").is_dir():
        pytest.skip("outside data: OPATLAS_SHARED names no folder with samples/")
    return folder.resolve()


@pytest.fixture(scope="session")
def corpus():
    """A folder with checkouts of the vendor's ops-nn and ops-math."""
    folder = os.environ.get("OPATLAS_CORPUS")
    if not folder or not (Path(folder) / "ops-nn").is_dir():
        pytest.skip("outside data: OPATLAS_CORPUS names no folder with ops-nn/ and ops-math/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def torch_python():
    """An interpreter with torch and ml_dtypes, which OpAtlas itself does not need."""
    python = os.environ.get("OPATLAS_TORCH_PYTHON")
    if not python:
        pytest.skip("outside data: OPATLAS_TORCH_PYTHON names no interpreter with torch")
    return python


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def opatlas(capsys):
    """Runs the command in this process: `opatlas("ops", "dump", path)`."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run
