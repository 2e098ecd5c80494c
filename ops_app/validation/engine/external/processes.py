"""A child process with time and memory limits and no secrets. It dies with its parent."""

import fcntl
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import Message, Phrase, join, say
from dashboard.progress import Progress

POLL_SECONDS = 0.2
LOG_TAIL_BYTES = 2000
PIPE_BYTES = 2**20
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
        if self._process.stdin and self._process.stdout:
            os.set_blocking(self._process.stdin.fileno(), False)
            for pipe in (self._process.stdin, self._process.stdout):
                with suppress(AttributeError, OSError):  # it only saves time, and only on Linux
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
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
            self._wait(self._ends_soon, progress, time.monotonic() + self.limits.seconds)
            if self._process.returncode:
                raise self._failure()
        finally:
            self.stop()

    @contextmanager
    def talking(
        self, request: Sequence[Any], progress: Progress
    ) -> Iterator[Callable[[memoryview], None]]:
        """Sends some buffers, and gives a function that fills a buffer from the reply."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        requests, answers = self._process.stdin.fileno(), self._process.stdout.fileno()
        deadline = time.monotonic() + self.limits.seconds

        def fill(buffer: memoryview) -> None:
            while buffer:
                self._wait(lambda: _is_ready(answers, select.POLLIN), progress, deadline)
                if not (count := os.readv(answers, [buffer])):
                    self._wait(self._ends_soon, progress, deadline)
                    raise self._failure()
                buffer = buffer[count:]

        try:
            is_small = sum(map(len, request)) <= PIPE_BYTES
            with suppress(BrokenPipeError):
                for part in [b"".join(request)] if is_small else request:
                    buffer = memoryview(part)
                    while buffer:
                        self._wait(lambda: _is_ready(requests, select.POLLOUT), progress, deadline)
                        buffer = buffer[os.write(requests, buffer) :]
            yield fill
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

    def _wait(self, is_ready: Callable[[], object], progress: Progress, deadline: float) -> None:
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


def _is_ready(pipe: int, event: int) -> bool:
    poll = select.poll()
    poll.register(pipe, event)
    return bool(poll.poll(1000 * POLL_SECONDS))
