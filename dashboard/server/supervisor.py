"""Keeps a few child processes running, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from celery.platforms import set_pdeathsig

from dashboard.files.problems import InputError
from dashboard.jobs.lifecycle import DATABASE_OUTAGES
from dashboard.jobs.recovery import check_out

logger = logging.getLogger(__name__)

GRACE_SECONDS = 3
MAX_QUICK_EXITS = 3
QUICK_SECONDS = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Child:
    """An opatlas subcommand, in a process group of its own."""

    def __init__(self, arguments: Sequence[str], shared_fds: Sequence[int] = ()) -> None:
        self.arguments = arguments
        self.shared_fds = shared_fds
        self.quick_exits = 0

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            # -P, or a folder named dashboard in the working directory would be imported.
            [sys.executable, "-P", "-m", "dashboard", *self.arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # Celery's chatter; logs go to standard error
            pass_fds=self.shared_fds,
            process_group=0,
            preexec_fn=lambda: set_pdeathsig("SIGKILL"),
        )

    def restart_if_dead(self) -> None:
        if self.process.poll() is None:
            return
        self.kill()
        name = " ".join(self.arguments)
        quick = time.monotonic() - self.started < QUICK_SECONDS
        self.quick_exits = self.quick_exits + 1 if quick else 0
        if self.quick_exits >= MAX_QUICK_EXITS:
            raise InputError(f"`opatlas {name}` stops as soon as it starts; see its output above")
        logger.warning("`opatlas %s` stopped, and is started again", name)
        self.start()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def supervise(children: Iterable[Child], on_tick: Callable[[], None] | None = None) -> None:
    """Returns, with every child gone, once this process is told to stop."""
    received: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, frame: received.append(number))
    started: list[Child] = []
    try:
        for child in children:
            child.start()
            started.append(child)
        while not received:
            for child in started:
                child.restart_if_dead()
            if on_tick:
                on_tick()
            time.sleep(0.2)
    finally:
        _stop(started)


def _stop(children: Sequence[Child]) -> None:
    """A job that outlasts the grace period is run again after the next start."""
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()
    with suppress(*DATABASE_OUTAGES):  # recovery requeues their jobs when the leases end
        for child in children:
            check_out(child.process.pid)
