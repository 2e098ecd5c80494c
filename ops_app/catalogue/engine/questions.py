"""A file of questions: one line of JSON for each."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from dashboard.dtypes import parse_dtype
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB
from dashboard.phrases import say

MAX_QUESTIONS_BYTES = 32 * MIB


class _Line(msgspec.Struct):
    name: str
    chip: str
    dtypes: dict[str, str] | None = None


class Question(NamedTuple):
    line: int
    name: str
    chip: str
    dtypes: dict[str, str]


def read_questions(text: str, file: str) -> list[Question]:
    """Blank lines and other keys are ignored. Raises with every line that is no question."""
    questions, problems = [], []
    for number, line in _lines(text):
        try:
            asked = msgspec.json.decode(line, type=_Line)
            dtypes = {name: parse_dtype(dtype) for name, dtype in (asked.dtypes or {}).items()}
            questions.append(Question(number, asked.name, asked.chip, dtypes))
        except (msgspec.DecodeError, RecursionError) as error:
            cause = say("is not an object with name, chip and dtypes: {cause}", cause=error)
            problems.append(Problem(cause, file, number))
        except InputError as error:
            problems.append(Problem(error.problems[0].cause, file, number))
    if problems or not questions:
        raise InputError.of(problems or [Problem(say("holds no question"), file, 1)])
    return questions


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())
