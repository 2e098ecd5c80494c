"""Spreads a job over several cores. Only commands may: a Celery worker's child cannot fork."""

import os
import signal
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: list[Callable[[Any], Any]] = []


def in_processes(
    job: Callable[[Item], Result], items: Iterable[Item], processes: int, chunk: int = 1
) -> Generator[Result, None, None]:
    """The results in order. The workers are forked, so each starts with all that is loaded."""
    from concurrent.futures import ProcessPoolExecutor  # slow to import
    from multiprocessing import get_context

    with ProcessPoolExecutor(processes, get_context("fork"), _adopt, (job,)) as pool:
        yield from pool.map(_run_job, items, chunksize=chunk)


def _adopt(job: Callable[[Any], Any]) -> None:
    """In a worker. The job is inherited, as it can be too deep to pickle."""
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    _jobs.append(job)
    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback


def _run_job(item: Any) -> Any:
    return _jobs[0](item)
