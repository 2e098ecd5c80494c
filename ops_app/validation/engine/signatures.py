"""A case's dtypes and formats, and the columns of a dtype matrix that they cover."""

from collections.abc import Sequence
from typing import NamedTuple

from ops_app.catalogue.engine.matrix import Cell
from ops_app.catalogue.engine.matrix import Column as MatrixColumn
from ops_app.validation.engine.cases import Case, Operand, regroup
from ops_app.validation.engine.edges import Column
from ops_app.validation.engine.formats import find_format

ABSENT = Cell("", "")


class Signature(NamedTuple):
    """The dtype and format of each parameter."""

    inputs: tuple[Cell, ...]
    outputs: tuple[Cell, ...]

    def __str__(self) -> str:
        return "|".join(" ".join(map(":".join, side)) for side in self)

    @classmethod
    def parse(cls, text: str) -> "Signature":
        inputs, _, outputs = text.partition("|")
        return cls(_parse_cells(inputs), _parse_cells(outputs))

    @property
    def dtypes(self) -> Column:
        return Column(*(tuple(dtype for dtype, _ in side) for side in self))


def signature_of(case: Case) -> Signature:
    return Signature(
        tuple(
            ABSENT if each.shape is None else Cell(each.dtype, each.format)
            for each in _first_of_each(case.inputs, case.input_groups)
        ),
        tuple(
            Cell(each.dtype, each.format)
            for each in _first_of_each(case.outputs, case.output_groups)
        ),
    )


def signature_of_column(column: MatrixColumn) -> Signature:
    return Signature(tuple(map(_cell, column.inputs)), tuple(map(_cell, column.outputs)))


def covered_columns(case: Signature, columns: Sequence[Signature]) -> list[int]:
    """The columns with the case's dtypes and formats, or if none, with its dtypes alone."""

    def matching(fields: slice) -> list[int]:
        return [
            number
            for number, column in enumerate(columns)
            if all(
                not own.dtype or not cell.dtype or own[fields] == cell[fields]
                for own_side, side in zip(case, column, strict=True)
                for own, cell in zip(own_side, side, strict=False)
            )
        ]

    return matching(slice(2)) or matching(slice(1))


def _cell(cell: Cell) -> Cell:
    found = find_format(cell.dtype)
    return Cell(found.name if found else cell.dtype, cell.format or "ND")


def _first_of_each(operands: Sequence[Operand], groups: Sequence[int | None]) -> list[Operand]:
    return [each[0] if isinstance(each, list) else each for each in regroup(operands, groups)]


def _parse_cells(text: str) -> tuple[Cell, ...]:
    return tuple(Cell(*cell.partition(":")[::2]) for cell in text.split())
