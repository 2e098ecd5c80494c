import subprocess
import sys

import psutil
import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import MIB
from dashboard.progress import no_progress
from ops_app.validation.engine.external.processes import Child, Limits
from tests.support.servers import wait_for


def run(code, folder, seconds=60, progress=no_progress):
    limits = Limits(seconds, 200 * MIB)
    Child("it", [sys.executable, "-S", "-c", code], folder, limits).finish(progress)


def wait_for_the_end(pid):
    def has_ended():
        try:
            return psutil.Process(pid).status() == "zombie"
        except psutil.NoSuchProcess:
            return True

    assert wait_for(has_ended, "the grandchild to end", 30)


def test_a_failure_shows_the_end_of_its_output(tmp_path):
    with pytest.raises(InputError, match=r"exited with status 3\nx+ last words$") as raised:
        run("import sys; print('x' * 10**6, 'last words'); sys.exit(3)", tmp_path)
    assert len(str(raised.value)) < 2100


def test_cancelling_ends_what_it_started(tmp_path):
    code = """
import subprocess, pathlib
child = subprocess.Popen(['sleep', '600'])
pathlib.Path('new').write_text(str(child.pid)); pathlib.Path('new').rename('pid'); child.wait()
"""

    def cancel(*args):
        if (tmp_path / "pid").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(code, tmp_path, progress=cancel)
    wait_for_the_end(int((tmp_path / "pid").read_text()))


def test_a_child_ends_when_its_worker_is_killed(tmp_path):
    worker = f"""
import os, pathlib
from {Child.__module__} import Child, Limits
folder = pathlib.Path({str(tmp_path)!r})
command = ["sh", "-c", "sleep 600 & echo $! > new; mv new pid; wait"]
child = Child("it", command, folder, Limits(600, 2**30))
child.finish(lambda *_: (folder / "pid").exists() and os.kill(os.getpid(), 9))
"""
    assert subprocess.run([sys.executable, "-c", worker]).returncode == -9
    wait_for_the_end(int((tmp_path / "pid").read_text()))


def test_the_servers_secrets_are_not_passed_on(tmp_path, monkeypatch):
    monkeypatch.setenv("OPATLAS_SECRET_KEY", "hidden")
    monkeypatch.setenv("ASCEND_HOME_PATH", "needed")
    run("import os; open('seen', 'w').write(' '.join(os.environ.values()))", tmp_path)
    seen = (tmp_path / "seen").read_text().split()
    assert "needed" in seen
    assert "hidden" not in seen


def test_a_folder_that_this_machine_lacks_is_named(tmp_path):
    with pytest.raises(InputError, match="which this worker's machine lacks"):
        run("pass", tmp_path / "elsewhere")
