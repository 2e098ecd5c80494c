"""A chip's dtype and format matrix, read by column."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from dashboard.dtypes import dtype_label
from ops_app.catalogue.engine.values import ChipSupport, Parameter


class Cell(NamedTuple):
    dtype: str  # "" where the definition leaves it open, as an ops-info file may
    format: str

    def __str__(self) -> str:
        dtype = dtype_label(self.dtype) or "?"
        return dtype if self.format in ("", "ND") else f"{dtype}/{self.format}"


class Column(NamedTuple):
    """One supported signature."""

    number: int  # from 1, as the source lists them
    inputs: tuple[Cell, ...]
    outputs: tuple[Cell, ...]

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.inputs + self.outputs

    def cells_at(self, slots: Iterable[int]) -> tuple[Cell, ...]:
        return tuple(map(self.cells.__getitem__, slots))


class Slot(NamedTuple):
    """A parameter's place in a signature."""

    label: str  # unique: an output that has an input's name, as in-place operators do, is "x.out"
    parameter: Parameter
    is_output: bool
    position: int  # among the inputs, or among the outputs


def slots_of(inputs: Sequence[Parameter], outputs: Sequence[Parameter]) -> list[Slot]:
    taken = {parameter.name for parameter in inputs}
    return [Slot(parameter.name, parameter, False, i) for i, parameter in enumerate(inputs)] + [
        Slot(f"{each.name}.out" if each.name in taken else each.name, each, True, i)
        for i, each in enumerate(outputs)
    ]


def pair_slots(ours: Sequence[Slot], theirs: Sequence[Slot]) -> dict[int, int]:
    """Maps indexes of `ours` to indexes of `theirs`: by name, or by position if it was renamed."""
    our_labels = {(slot.is_output, slot.label) for slot in ours}
    named = {(slot.is_output, slot.label): i for i, slot in enumerate(theirs)}
    placed = {
        (slot.is_output, slot.position): i
        for i, slot in enumerate(theirs)
        if (slot.is_output, slot.label) not in our_labels
    }
    pairs = {
        i: named.get((slot.is_output, slot.label), placed.get((slot.is_output, slot.position)))
        for i, slot in enumerate(ours)
    }
    return {i: j for i, j in pairs.items() if j is not None}


@dataclass(frozen=True)
class Matrix:
    support: ChipSupport

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.support.inputs, self.support.outputs)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.support.inputs + self.support.outputs

    @property
    def input_count(self) -> int:
        return len(self.support.inputs)

    @property
    def dtypes(self) -> frozenset[str]:
        return frozenset(dtype for parameter in self.parameters for dtype in parameter.dtypes)

    @property
    def width(self) -> int:
        return max((len(parameter.dtypes) for parameter in self.parameters), default=0)

    @property
    def columns(self) -> list[Column]:
        rows = [map(Cell._make, self._pairs(parameter)) for parameter in self.parameters]
        inputs = self.input_count
        return [
            Column(number, cells[:inputs], cells[inputs:])
            for number, cells in enumerate(zip(*rows, strict=False), 1)
        ]

    def _pairs(self, parameter: Parameter) -> Iterable[tuple[str, str]]:
        return zip_longest(parameter.dtypes or [""] * self.width, parameter.formats, fillvalue="")


def signature_text(labels: Iterable[str], cells: Iterable[object]) -> str:
    """A signature on one line, as `opatlas ops check` takes one."""
    return " ".join(f"{label}={cell}" for label, cell in zip(labels, cells, strict=True))


def narrow(columns: Iterable[Column], wanted: Mapping[int, str]) -> list[Column]:
    """The columns that have the wanted dtype in each of those slots."""
    return [c for c in columns if all(c.cells[i].dtype == dtype for i, dtype in wanted.items())]


def shared_columns(ours: Matrix, theirs: Matrix) -> set[int]:
    """The numbers of our columns that `theirs` has too, over the parameters that both have."""
    pairs = pair_slots(ours.slots, theirs.slots)
    taken = {column.cells_at(pairs.values()) for column in theirs.columns}
    return {column.number for column in ours.columns if column.cells_at(pairs) in taken}


class Product(NamedTuple):
    """Signatures that are every combination of one cell from each of several lists."""

    choices: tuple[tuple[Cell, ...], ...]

    @property
    def shape(self) -> str:
        """Such as 17 × 2."""
        return " × ".join(str(len(cells)) for cells in self.choices if len(cells) > 1) or "1"


class CompactForm(NamedTuple):
    groups: list[list[int]]  # slots that always agree; a product has one list for each group
    products: list[Product]


def compact(columns: Sequence[Column]) -> CompactForm:
    """The distinct columns as a few products, no two of which share a column."""
    tied: dict[tuple[Cell, ...], list[int]] = defaultdict(list)
    for slot, row in enumerate(zip(*(column.cells for column in columns), strict=True)):
        tied[row].append(slot)
    singles: list[Choices] = [
        tuple((cell,) for cell in cells) for cells in dict.fromkeys(zip(*tied, strict=True))
    ]
    axes = range(len(tied))
    # Which order of merging gives fewer products depends on the matrix.
    shortest = min((_merge(singles, order) for order in (axes, axes[::-1])), key=len)
    return CompactForm(list(tied.values()), [Product(choices) for choices in shortest])


Choices = tuple[tuple[Cell, ...], ...]


def _merge(products: list[Choices], axes: Iterable[int]) -> list[Choices]:
    """Joins, on each axis in turn, the products that agree on every other axis."""
    for axis in axes:
        joined: dict[tuple[frozenset[Cell], ...], Choices] = {}
        for choices in products:
            rest = tuple(map(frozenset, choices[:axis] + choices[axis + 1 :]))
            earlier = joined.get(rest)
            joined[rest] = (
                (*earlier[:axis], earlier[axis] + choices[axis], *earlier[axis + 1 :])
                if earlier
                else choices
            )
        products = list(joined.values())
    return products
