"""Real opatlas processes, each with a home of its own."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support.services import Postgres, Redis, find_program, free_port, wait_for
from tests.support.team import new_set_up

COMMAND = Path(sys.executable).with_name("opatlas")


class Installation:
    def __init__(self, home, command=COMMAND, **variables):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home / "output.log"
        self.env = os.environ | new_set_up() | {"DJANGO_SETTINGS_MODULE": "dashboard.settings"}
        self.env |= {"OPATLAS_HOME": str(home), "OPATLAS_URL": self.url, **variables}

    def run(self, *args, status=0):
        """Runs a subcommand to its end, and gives its standard output."""
        return self._finished(args, status).stdout

    def refusal(self, *args):
        """What a subcommand says of bad input."""
        message = self._finished(args, status=2).stderr
        assert "Traceback" not in message
        return message

    def shell(self, code):
        return self.run("shell", "--no-imports", "--command", code)

    def api(self):
        from tests.support.api import Api  # it imports requests, which most runs do without

        return Api(self.url, self.run("user", "token").strip())

    def _finished(self, args, status):
        done = subprocess.run(
            [self.command, *map(str, args)],
            env=self.env,
            cwd=self.home,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *args):
        with self.log.open("a") as log:
            return subprocess.Popen(
                [self.command, *map(str, args)],
                env=self.env,
                cwd=self.home,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def wait_until_healthy(self):
        wait_for(lambda: urlopen(f"{self.url}/healthz", timeout=10).status == 200, "/healthz")

    @contextmanager
    def serving(self):
        with self.running("serve", "--port", self.port) as process:
            self.wait_until_healthy()
            yield process

    @contextmanager
    def running(self, *args):
        if args == ("web",):
            args += ("--bind", f"127.0.0.1:{self.port}")
        process = self.start(*args)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
            process.wait(30)
            print(self.log.read_text())  # noqa: T201 - pytest shows it if the test failed

    def sign_in_link(self):
        return self.run("user", "link").strip()


def running(service):
    if not find_program(service.program):
        pytest.skip(f"{service.program} is not installed")
    with service:
        yield service


@pytest.fixture
def postgres():
    yield from running(Postgres())


@pytest.fixture
def redis():
    yield from running(Redis())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """`opatlas serve`, with its real workers and the starter set."""
    installation = Installation(tmp_path_factory.mktemp("home"))
    with installation.serving():
        yield installation
