"""The one form in which bad input is reported, in pages, the API and the command."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import msgspec

from dashboard.phrases import Message, Phrase, join, storable_text


class Problem(NamedTuple):
    cause: Message
    file: str = ""
    line: int | None = None

    @property
    def message(self) -> str:
        """The cause in English, as commands and the API give it."""
        return str(self.cause)

    @property
    def phrase(self) -> Phrase:
        """The cause, after its place."""
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return join(": ", filter(None, (place, self.cause)))

    def __str__(self) -> str:
        return str(self.phrase)

    def as_json(self) -> dict[str, str | int | None]:
        return {"file": self.file, "line": self.line, "message": self.message}

    def as_stored(self) -> dict[str, Any]:
        """For a row, from which a page will show it in its reader's language."""
        stored = {
            "file": storable_text(self.file),
            "line": self.line,
            "message": storable_text(self.cause),
        }
        is_phrase = isinstance(self.cause, Phrase)
        return stored | {"phrase": msgspec.to_builtins(self.cause)} if is_phrase else stored

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        phrase = stored.get("phrase")
        cause = msgspec.convert(phrase, Phrase) if phrase else stored["message"]
        return cls(cause, stored["file"], stored["line"])


class InputError(Exception):
    """The user's input is at fault: exit status 2, an API 422, or a job's stated cause."""

    def __init__(self, cause: Message, file: str = "", line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.problems = [Problem(cause, file, line)]

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        first, *rest = problems
        error = cls(*first)
        error.problems += rest
        return error

    @property
    def phrase(self) -> Phrase:
        return join("\n", self.problems)

    def __str__(self) -> str:
        return str(self.phrase)
