"""The one cache for results that are slow to compute. All processes of a home share it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.core.cache import caches

from dashboard.files.text import digest_of

Result = TypeVar("Result")


def cached(key: tuple[object, ...], compute: Callable[[], Result]) -> Result:
    """`key` names the result and everything that it is computed from, such as content digests.

    Nothing is ever invalidated: new inputs, or a new version of OpAtlas, make a new key.
    """
    result: Result | None = peek(key)
    if result is None:
        result = compute()
        put(key, result)
    return result


def peek(key: tuple[object, ...]) -> Any:
    """The cached result, or None."""
    with suppress(Exception):  # unpickling a damaged file may raise anything
        return caches["reports"].get(_name(key))


def put(key: tuple[object, ...], result: object) -> None:
    with suppress(OSError):  # a full disk only makes the next request slower
        caches["reports"].set(_name(key), result)


def _name(key: tuple[object, ...]) -> str:
    return digest_of(ascii(key).encode())
