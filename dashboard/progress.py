"""The callback through which an engine reports progress, to a terminal or to a job's row."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, done: float, total: float, note: str = "") -> None:
        """Cheap to call. It raises to cancel the work, so let its exceptions through."""


def no_progress(done: float, total: float, note: str = "") -> None:
    pass
