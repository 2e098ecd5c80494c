"""What a leaf of a diagram can hold, beside an `int` (also a bool or a null) and `bytes`."""

from collections.abc import Iterable
from enum import Enum

import msgspec

from cpp_eval.errors import too_many_combinations
from cpp_eval.limits import MAX_LEAF_ATOMS
from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.diagrams import LEAF, Atom, Value, constant, leaf

_MOST_ALTERNATIVES = 8  # of numbers, or of lists, in one leaf


class Mark(Enum):
    FREE = "any value that the caller likes, whatever the inputs are"
    POSITIVE = "a free number above 0"
    DOUBT = "no value: it says that something unknown chose among the others in its leaf"

    __hash__ = object.__hash__  # that of Enum is slow


FREE, POSITIVE = constant(Mark.FREE), constant(Mark.POSITIVE)
FALSE, TRUE = constant(0), constant(1)


class Unknown(msgspec.Struct, frozen=True, order=True):
    """A value that may depend on the inputs, in a way that could not be evaluated."""

    name: str
    place: Place


class Object(msgspec.Struct, frozen=True):
    """A value of a library's own type, which the evaluation tracks."""

    @property
    def type_name(self) -> str:
        """For choosing among overloads."""
        return ""


class Symbol(Object, frozen=True):
    """A tracked enumerator. Those of other enumerations are plain numbers."""

    enumeration: str
    name: str
    number: int

    @property
    def type_name(self) -> str:
        return self.enumeration


class Items(msgspec.Struct, frozen=True, cache_hash=True):
    """A list, set, tuple or braced list. The entries of a map are pairs."""

    values: tuple[Value, ...]
    is_map: bool = False


class Several(msgspec.Struct, frozen=True):
    """A list of unknown length."""

    element: Value
    size: Value = FREE


class Position(msgspec.Struct, frozen=True):
    """An iterator."""

    items: Items
    index: int


class Pointer(msgspec.Struct, frozen=True):
    cell: int
    path: tuple[str | Value, ...] = ()  # member names and indices


class Record:
    """An object of a class, which is never changed in place. A member that is left out is free."""

    __slots__ = ("definition", "members")

    def __init__(self, definition: object, members: dict[str, Value]) -> None:
        self.definition = definition
        self.members = members


def is_tracked(value: Value) -> bool:
    """Whether it depends on the inputs, or is of a type that could."""
    return value.level != LEAF or any(map(_is_tracked, value.atoms))


def _is_tracked(atom: Atom) -> bool:
    if isinstance(atom, Items):
        return any(map(is_tracked, atom.values))
    if isinstance(atom, Several):
        return is_tracked(atom.element)
    if isinstance(atom, Record):
        return any(map(is_tracked, atom.members.values()))
    if isinstance(atom, Position):
        return _is_tracked(atom.items)
    return isinstance(atom, (Object, Unknown)) or atom is Mark.DOUBT


def one_of(atoms: Iterable[Atom]) -> Value:
    """The leaf of these atoms. Many untracked ones become FREE, so that leaves stay small."""
    kept = set(atoms)
    if len(kept) > MAX_LEAF_ATOMS:
        raise too_many_combinations()
    if len(kept) > 1:
        unknowns = sorted(each for each in kept if isinstance(each, Unknown))
        kept.difference_update(unknowns[1:])
        if Mark.DOUBT in kept and len(kept) == 2 and Mark.FREE not in kept:
            kept.remove(Mark.DOUBT)
        elif Mark.FREE in kept or len(kept) > _MOST_ALTERNATIVES:
            plain = [each for each in kept if _is_plain(each)]
            if Mark.FREE in kept or len(plain) > _MOST_ALTERNATIVES:
                kept.difference_update(plain)
                kept.add(Mark.FREE)
    elif Mark.DOUBT in kept:
        kept.clear()
    return leaf(frozenset(kept))


def _is_plain(atom: Atom) -> bool:
    return isinstance(atom, (int, bytes, Items, Mark)) and not _is_tracked(atom)
