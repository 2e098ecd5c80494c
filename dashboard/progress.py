"""How an engine says how far it is, whether to a terminal, to a job's row or to nobody."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, done: float, total: float, note: str = "") -> None:
        """Cheap to call. It raises to cancel the work, so let its exceptions through."""


def no_progress(done: float, total: float, note: str = "") -> None:
    pass
