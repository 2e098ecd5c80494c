"""`@refusal(area, what)` names a row of docs/limits.md, and `capped` tries it within bounds."""

import resource
import signal
from contextlib import contextmanager

import psutil
import pytest

from dashboard.files.text import MIB

MEMORY_CAP = 512 * MIB
CPU_SECONDS_CAP = 10


def refusal(area, what):
    """Marks the test that tries the row with these first two cells."""
    return pytest.mark.refusal(area, what)


@contextmanager
def capped(memory=MEMORY_CAP, cpu_seconds=CPU_SECONDS_CAP):
    """Lets the block take this much more memory, and this much processor time.

    Build the input before the block. A child process inherits the memory cap. Time is the
    processor's, so a busy machine does not fail a test.
    """

    def stop(*_):
        pytest.fail(f"the refusal took more than {cpu_seconds} s of processor time")

    limits = resource.getrlimit(resource.RLIMIT_DATA)
    handler = signal.signal(signal.SIGPROF, stop)
    in_use = psutil.Process().memory_info().data
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + memory, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, limits)
        signal.signal(signal.SIGPROF, handler)
