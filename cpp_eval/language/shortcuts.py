"""A quick way through the arguments that make up most of a definition.

`("x")`, `(REQUIRED)` and `({ge::DT_FLOAT, ge::DT_FLOAT})` recur in file after file. Their text is
split once, and each name is then looked up once, with no visit to any node.
"""

from functools import lru_cache
from typing import NamedTuple

from cpp_eval.language.names import find_path, split_name
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.syntax import unwrapped
from cpp_eval.values import Braces

_LONGEST_KEPT = 2000
_KEYWORDS = {b"true": True, b"false": False}


class NameList(NamedTuple):
    paths: tuple[tuple[str, ...], ...]  # the distinct names
    entries: tuple[int, ...]  # each an index into them


def _split_list(braces: bytes) -> NameList | None:
    inside = unwrapped(braces) or braces[1:-1]
    spellings = [each.strip() for each in inside.rstrip().removesuffix(b",").split(b",")]
    indices = {spelling: index for index, spelling in enumerate(dict.fromkeys(spellings))}
    paths = tuple(map(split_name, indices))
    return NameList(paths, tuple(map(indices.__getitem__, spellings))) if all(paths) else None


_split_short_list = lru_cache(maxsize=2048)(_split_list)


def named_numbers(braces: bytes, scope: Scope) -> Braces | None:
    """The list, if all its entries are names of whole numbers or enumerators."""
    names = (_split_short_list if len(braces) <= _LONGEST_KEPT else _split_list)(braces)
    if names is None:
        return None
    values = [load(find_path(scope, path)) for path in names.paths]
    for value in values:
        if not isinstance(value, int):
            return None
    return Braces([values[index] for index in names.entries])


def simple_arguments(arguments: bytes, scope: Scope) -> list[object] | None:
    """What `(…)` gives, if it holds nothing, or one plain string, name or list of names."""
    inside = arguments[1:-1].strip()
    if not inside:
        return []
    only: object = None
    if inside.startswith(b"{"):
        only = named_numbers(inside, scope) if inside.endswith(b"}") else None
    elif inside.startswith(b'"'):
        is_plain = inside.find(b'"', 1) == len(inside) - 1 and b"\\" not in inside
        only = inside[1:-1].decode(errors="replace") if is_plain else None
    elif inside in _KEYWORDS:
        only = _KEYWORDS[inside]
    elif len(inside) <= _LONGEST_KEPT and (path := split_name(inside)):
        entity = find_path(scope, path)
        only = entity if isinstance(entity, (int, Slot)) else None
    return None if only is None else [only]
