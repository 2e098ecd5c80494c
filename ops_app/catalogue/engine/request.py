"""The dtypes that a user asks about, and the casts that would get them accepted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from dashboard.dtypes import dtype_distance, dtype_label, is_lossless, parse_dtype
from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import Definition, Entry
from ops_app.catalogue.engine.matrix import Matrix, Slot, pair_slots, signature_text, slots_of

NEAREST_SHOWN = 5


def parameter_lists(entry: Entry, chip: str) -> Iterator[list[Slot]]:
    """Each definition's parameters, beginning with the definitions that declare the chip."""
    yield from (matrix.slots for matrix in entry.matrices(chip))
    for definition in entry.definitions:
        yield slots_of(definition.operator.inputs, definition.operator.outputs)
    for other in entry.chips:
        yield from (matrix.slots for matrix in entry.matrices(other))


def parameter_labels(entry: Entry, chip: str) -> list[str]:
    return [slot.label for slot in next(parameter_lists(entry, chip))]


def no_such_parameter(owner: str, name: str, labels: Iterable[str]) -> InputError:
    return InputError(
        say(
            "{operator} has no parameter {name}; it has {parameters}",
            operator=owner,
            name=name,
            parameters=", ".join(labels),
        )
    )


def parse_dtypes(name: str, labels: Sequence[str], words: Iterable[str]) -> dict[str, str]:
    """Takes "x=float16", or bare dtypes in the order of `labels`, where "-" skips one."""
    dtypes: dict[str, str] = {}
    for position, word in enumerate(filter(None, ",".join(words).split(","))):
        label, _, dtype = (part.strip() for part in word.rpartition("="))
        if not label and position >= len(labels):
            cause = say(
                "too many dtypes: {operator} has {parameters}",
                operator=name,
                parameters=", ".join(labels),
            )
            raise InputError(cause)
        label = label or labels[position]
        if label in dtypes:
            raise InputError(say("{parameter} is given twice", parameter=label))
        if dtype != "-":
            dtypes[label] = parse_dtype(dtype)
    return dtypes


class Request(NamedTuple):
    slots: Sequence[Slot]  # of the definition whose names were used
    dtypes: dict[int, str]

    @classmethod
    def of(cls, entry: Entry, chip: str, dtypes: Mapping[str, str]) -> "Request":
        if not dtypes:
            return cls((), {})
        for slots in parameter_lists(entry, chip):
            found = {i: dtypes[s.label] for i, s in enumerate(slots) if s.label in dtypes}
            if len(found) == len(dtypes):
                return cls(slots, found)
        labels = parameter_labels(entry, chip)
        unknown = ", ".join(label for label in dtypes if label not in labels)
        raise no_such_parameter(entry.name, unknown, labels)

    def placed(self, slots: Sequence[Slot]) -> dict[int, str] | None:
        """The dtypes keyed by another definition's slots, or None if it lacks one of them."""
        pairs = pair_slots(self.slots, slots)
        if not self.dtypes.keys() <= pairs.keys():
            return None
        return {pairs[i]: dtype for i, dtype in self.dtypes.items()}


class Cast(msgspec.Struct, frozen=True):
    """An input is cast before the call, and an output after it."""

    parameter: str
    source: str
    target: str
    lossless: bool

    def __str__(self) -> str:
        cast = f"{self.parameter}: {dtype_label(self.source)} → {dtype_label(self.target)}"
        return cast if self.lossless else f"{cast} (lossy)"


class Casting(msgspec.Struct, frozen=True):
    """A signature, and the casts that reach it."""

    file: str
    column: int | None  # None for an API or a call, which have no columns
    dtypes: dict[str, str]
    casts: tuple[Cast, ...]

    @property
    def signature(self) -> str:
        return signature_text(self.dtypes, map(dtype_label, self.dtypes.values()))


def nearest_signatures(
    declared: Iterable[tuple[Definition, Matrix]], request: Request
) -> list[Casting]:
    """The fewest casts first; among equals, the fewest that lose values, then the smallest."""
    found: dict[tuple[Cast, ...], Casting] = {}
    for definition, matrix in declared:
        wanted = request.placed(matrix.slots)
        if not wanted:
            continue
        for column in matrix.columns:
            dtypes = [cell.dtype for cell in column.cells]
            casts = tuple(
                _cast(matrix.slots[i], have, dtypes[i])
                for i, have in wanted.items()
                if dtypes[i] not in ("", have)
            )
            if casts and casts not in found:
                named = {slot.label: d for slot, d in zip(matrix.slots, dtypes, strict=True)}
                found[casts] = Casting(definition.operator.file, column.number, named, casts)
    return [found[casts] for casts in sorted(found, key=_cost)[:NEAREST_SHOWN]]


def _cost(casts: Sequence[Cast]) -> tuple[int, ...]:
    steps = ((not cast.lossless, *dtype_distance(cast.source, cast.target)) for cast in casts)
    return len(casts), *map(sum, zip(*steps, strict=True))


def _cast(slot: Slot, have: str, taken: str) -> Cast:
    source, target = (taken, have) if slot.is_output else (have, taken)
    return Cast(slot.label, source, target, is_lossless(source, target))
