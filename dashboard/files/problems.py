"""The one form in which bad input is reported, in pages, the API and the command."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Problem(NamedTuple):
    message: str
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message

    def as_json(self) -> dict[str, str | int | None]:
        return {"file": self.file, "line": self.line, "message": self.message}


class InputError(Exception):
    """The user's input is at fault: exit status 2, an API 422, or a job's stated cause."""

    def __init__(self, message: str, file: str = "", line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.problems = [Problem(message, file, line)]

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        first, *rest = problems
        error = cls(*first)
        error.problems += rest
        return error

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
