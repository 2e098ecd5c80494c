"""The pattern language: steps joined by "-", as in `(slice|chunk)-neg-cat-(mul){0,2}-add`."""

import re
from functools import lru_cache

import msgspec

from dashboard.phrases import Phrase, say

MAX_PATTERN_LENGTH = 2000
MAX_STEPS = 40
MAX_REPEAT = 100

ANY = "*"
NAME = re.compile(r"""[^\s\x00-\x1f\x7f(){}\[\]|*+?,"'\-（）｛｝｜，“”–—]+""")
GROUP = re.compile(r"\((?P<names>[^()]*)\)\s*(?P<repeat>.*)", re.DOTALL)
REPEAT = re.compile(r"\{(?P<least>[0-9]*)(?P<comma>,?)(?P<most>[0-9]*)\}")


class PatternError(ValueError):
    def __init__(self, phrase: Phrase) -> None:
        super().__init__(phrase)
        self.phrase = phrase


class Step(msgspec.Struct, frozen=True):
    """From `least` to `most` operators in a row, each with one of `names`; no names means any."""

    names: tuple[str, ...]
    least: int = 1
    most: int = 1

    def __str__(self) -> str:
        names = "|".join(self.names) or ANY
        if (self.least, self.most) != (1, 1):
            return f"({names}){{{self.least},{self.most}}}"
        return f"({names})" if len(self.names) > 1 else names


@lru_cache(maxsize=4096)  # lint, export and matching each parse the same patterns many times
def parse_pattern(text: str) -> tuple[Step, ...]:
    """Raises PatternError, which says what to write instead."""
    if len(text) > MAX_PATTERN_LENGTH:
        raise PatternError(
            say("a pattern has at most {limit} characters", limit=MAX_PATTERN_LENGTH)
        )
    parts = text.split("-")
    if len(parts) > MAX_STEPS:
        raise PatternError(say("a pattern has at most {limit} steps", limit=MAX_STEPS))
    return tuple(_parse_step(part.strip(), number) for number, part in enumerate(parts, 1))


def _parse_step(text: str, number: int) -> Step:
    if not text:
        raise PatternError(say("step {number} is empty", number=number))
    group = GROUP.fullmatch(text)
    names = [name.strip() for name in group["names"].split("|")] if group else [text]
    if names == [ANY]:
        names = []
    if not all(NAME.fullmatch(name) for name in names):
        raise PatternError(
            say(
                "step {number}, “{step}”, must be name, (name), (a|b) or *;"
                " a repeat goes after a parenthesis, as in (mul){{0,2}}",
                number=number,
                step=text,
            )
        )
    repeat = "".join(group["repeat"].split()) if group else ""
    return Step(tuple(dict.fromkeys(names)), *_parse_repeat(repeat, text))


def _parse_repeat(text: str, step: str) -> tuple[int, int]:
    if text in ("", "?"):
        return (0, 1) if text else (1, 1)
    repeat = REPEAT.fullmatch(text)
    most = repeat and repeat["most" if repeat["comma"] else "least"]
    if not repeat or not most:
        raise PatternError(
            say("the repeat in “{step}” needs both bounds, as in {{0,8}}", step=step)
        )
    bounds = int(repeat["least"] or 0), int(most)
    if bounds[0] > bounds[1]:
        raise PatternError(say("the repeat in “{step}” has its larger bound first", step=step))
    if not 1 <= bounds[1] <= MAX_REPEAT:
        raise PatternError(
            say(
                "the upper bound in “{step}” must be from 1 to {limit}", step=step, limit=MAX_REPEAT
            )
        )
    return bounds
