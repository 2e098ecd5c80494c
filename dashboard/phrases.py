"""Sentences that an engine composes and a page shows in its reader's language."""

import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

import msgspec


class Phrase(msgspec.Struct, frozen=True):
    """A translatable template and its values, made by `say`. `str` gives the English."""

    template: str
    values: "dict[str, str | int | float | Phrase]" = {}

    def render(self, translate: Callable[[str], str]) -> str:
        values = {
            name: value.render(translate) if isinstance(value, Phrase) else value
            for name, value in self.values.items()
        }
        return translate(self.template).format_map(values)

    def __str__(self) -> str:
        return self.render(str)

    def __hash__(self) -> int:
        return hash(str(self))


_PLAIN = frozenset({str, int, bool, type(None)})

Message = Phrase | str  # plain text is a user's or a library's, and is not translated


def say(template: str, /, **values: object) -> Phrase:
    """`say("{count:,} rows differ", count=3)`. The template must be a literal.

    A value that is a phrase, or has one as its `phrase`, is translated too. JSON has no NaN or
    infinity, so such a value becomes text: format it first if it needs a precision.
    """
    return Phrase(template, {name: _storable(value) for name, value in values.items()})


def join(separator: str, parts: Iterable[object]) -> Phrase:
    values = {f"part{index}": _storable(part) for index, part in enumerate(parts)}
    return Phrase(separator.join(f"{{{name}}}" for name in values), values)


def in_english(value: object, non_finite: Callable[[float], object] | None = None) -> Any:
    """Plain lists and dicts, with each phrase as its English text, for commands and the API.

    NaN and infinity become None, or `non_finite(value)` if that is given.
    """
    if isinstance(value, float):
        return value if math.isfinite(value) else non_finite and non_finite(value)
    if isinstance(value, Phrase):
        return str(value)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {k: v if type(v) in _PLAIN else in_english(v, non_finite) for k, v in value.items()}
    if isinstance(value, (list, tuple)):
        return [each if type(each) in _PLAIN else in_english(each, non_finite) for each in value]
    return value


def _storable(value: object) -> str | int | float | Phrase:
    value = getattr(value, "phrase", value)
    if isinstance(value, Phrase):
        return value
    if isinstance(value, bool) or not isinstance(value, Real):
        return storable_text(value)
    if isinstance(value, Integral):
        return int(value)
    return float(value) if math.isfinite(value) else str(value)


def storable_text(value: object) -> str:
    """A file's name or content may bring a NUL or a lone surrogate, which databases refuse."""
    return str(value).encode(errors="backslashreplace").decode().replace("\0", "\\0")
