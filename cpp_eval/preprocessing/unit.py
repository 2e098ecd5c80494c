"""The preprocessed text of one file, and the way back from its rows to files and lines."""

from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from cpp_eval.errors import CppError
from dashboard.files.problems import InputError
from dashboard.phrases import say

_FIRST_ROW = attrgetter("row")


class Place(NamedTuple):
    file: str
    line: int


class Stretch(NamedTuple):
    """From `row` on, rows are consecutive lines of one file."""

    row: int
    start: Place
    included_at: int | None  # the main file's line that brought it in


class Unit:
    def __init__(self, file: str) -> None:
        self.file = file
        self.rows: list[bytes] = []
        self.stretches: list[Stretch] = []
        self.sources: dict[str, str] = {}  # digests, as `SourceTree.find_header` notes them
        self.missing_headers: list[str] = []
        # Macros that a condition asked about and nothing defined, with the main file's line.
        self.build_flags: dict[str, int] = {}

    def _stretch(self, row: int) -> Stretch:
        return self.stretches[bisect_right(self.stretches, row, key=_FIRST_ROW) - 1]

    def place(self, row: int) -> Place:
        first_row, (file, first_line), _ = self._stretch(row)
        return Place(file, first_line + row - first_row)

    def own_line(self, row: int) -> int | None:
        """The row's line in the main file, if it is from there."""
        first_row, (file, first_line), _ = self._stretch(row)
        return first_line + row - first_row if file == self.file else None

    def explain(self, error: CppError) -> InputError:
        """Blames the main file's innermost line, and names the header if the cause is in one."""
        if not error.rows:
            return InputError(error.phrase, self.file)
        cause = error.phrase
        file, line = self.place(error.rows[0])
        if file != self.file:
            cause = say("{cause} (in {file}:{line})", cause=cause, file=file, line=line)
        if self.missing_headers:
            headers = ", ".join(dict.fromkeys(self.missing_headers))
            cause = say("{cause}; not found: {headers}", cause=cause, headers=headers)
        lines = filter(None, map(self.own_line, error.rows))
        return InputError(cause, self.file, next(lines, self._stretch(error.rows[0]).included_at))
