"""A child process with time and memory limits and no secrets. It dies with its parent."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import Message, Phrase, join, say
from dashboard.progress import Progress

POLL_SECONDS = 0.2
LOG_TAIL_BYTES = 2000
SERVER_VARIABLES = ("OPATLAS_", "DJANGO_", "AWS_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "PG")

# Sets the limits and execs the command. Popen's preexec_fn is not safe in a threaded process.
# The limit is on data, as frameworks and drivers reserve far more address space than they use.
LAUNCHER = """
import os, resource, signal, sys
_, memory, *command = sys.argv
limits = int(memory), resource.getrlimit(resource.RLIMIT_DATA)[1]
least = min(limit for limit in limits if limit != resource.RLIM_INFINITY)
resource.setrlimit(resource.RLIMIT_DATA, (least, least))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
try:
    os.execvp(command[0], command)
except OSError as error:
    sys.exit(f"{command[0]} cannot be started: {error.strerror}")
"""
# The watchdog's input closes when this process dies, even by SIGKILL, and it kills the child.
# Otherwise the child would keep a device busy while its case runs again.
WATCHDOG = 'read -r _; kill -s KILL -- "-$0"'


class Limits(NamedTuple):
    seconds: int
    memory_bytes: int


class Child:
    """`name` is what messages call it. With `talks`, its input and output are pipes."""

    def __init__(
        self,
        name: Message,
        command: Sequence[str],
        cwd: Path,
        limits: Limits,
        *,
        talks: bool = False,
    ) -> None:
        self.name = name
        self.limits = limits
        if not cwd.is_dir():
            raise InputError(
                say(
                    "{name} was registered in {folder}, which this worker's machine lacks",
                    name=name,
                    folder=cwd,
                )
            )
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - `stop` closes it
        launcher = [sys.executable, "-I", "-S", "-c", LAUNCHER]
        self._process = subprocess.Popen(
            [*launcher, str(limits.memory_bytes), *command],
            cwd=cwd,
            env={k: value for k, value in os.environ.items() if not k.startswith(SERVER_VARIABLES)},
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE if talks else self._log,
            stderr=self._log,
            start_new_session=True,
        )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, str(self._process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def finish(self, progress: Progress) -> None:
        """Waits for it to exit, and raises `InputError` unless its status is 0."""
        try:
            self._wait(self._ends_soon, progress)
            if self._process.returncode:
                raise self._failure()
        finally:
            self.stop()

    def ask(self, line: str, progress: Progress) -> bytes:
        """Sends one line, and returns the reply."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            with suppress(BrokenPipeError):
                requests.write(f"{line}\n".encode())
                requests.flush()
            self._wait(lambda: select.select([answers], [], [], POLL_SECONDS)[0], progress)
            if answer := answers.readline():
                return answer
            self._wait(self._ends_soon, progress)
            raise self._failure()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Kills it and its own children."""
        if self._log.closed:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with self._watchdog:
            self._watchdog.kill()
        self._log.close()
        with suppress(BrokenPipeError), self._process:  # closes the pipes, and reaps it
            pass

    def _wait(self, is_ready: Callable[[], object], progress: Progress) -> None:
        deadline = time.monotonic() + self.limits.seconds
        while not is_ready():
            progress(0, 0, str(self.name))
            if time.monotonic() > deadline:
                raise self._error(
                    say(
                        "{name} was stopped at its limit of {seconds} s",
                        name=self.name,
                        seconds=self.limits.seconds,
                    )
                )

    def _ends_soon(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(POLL_SECONDS)
        return not self.is_alive

    def _failure(self) -> InputError:
        status = self._process.returncode
        if status < 0:
            return self._error(
                say(
                    "{name} was killed by signal {number} ({meaning})",
                    name=self.name,
                    number=-status,
                    meaning=signal.strsignal(-status),
                )
            )
        return self._error(say("{name} exited with status {status}", name=self.name, status=status))

    def _error(self, what: Phrase) -> InputError:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
        tail = self._log.read().decode(errors="replace").replace("\0", "").strip()
        return InputError(join("\n", filter(None, (what, tail))))
