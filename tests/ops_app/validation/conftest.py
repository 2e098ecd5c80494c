import pytest

from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.models import Suite
from ops_app.validation.suites import save_suite
from ops_app.validation.tasks.runs import start_run
from tests.ops_app.validation.bench import Device, case_file


@pytest.fixture
def suite(db):
    return save_suite(Suite(), "norms", read_cases(case_file("first", "second"), ""), None)


@pytest.fixture
def device(db, tmp_path, opatlas):
    """Registered as the candidate "npu"."""
    device = Device(tmp_path / "device")
    assert opatlas("candidates", "add", "npu", "--", *device.command).status == 0
    return device


@pytest.fixture
def run(suite, run_jobs):
    """Runs the suite to its end."""

    def to_the_end(candidate="npu", of=suite, **options):
        started = start_run(of, None, candidate, **options)
        run_jobs()
        started.refresh_from_db()
        return started

    return to_the_end
