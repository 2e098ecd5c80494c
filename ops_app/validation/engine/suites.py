"""Cases for every column of an operator's dtype matrix, and the columns that a case covers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.matrix import Cell, Matrix
from ops_app.catalogue.engine.matrix import Column as MatrixColumn
from ops_app.catalogue.engine.values import Attribute, ChipSupport, Operator
from ops_app.validation.engine.cases import Case, Input, Operand, Output, regroup
from ops_app.validation.engine.edges import Column, Edge, edge_range, edge_shape
from ops_app.validation.engine.formats import Shape, find_format
from ops_app.validation.engine.kernels import find_kernel

PLAIN_LAYOUTS = ("NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN")
PLACEHOLDERS: dict[str, object] = {"bool": False, "float": 1.0, "int": 0, "str": ""}
GUESSED = "Shapes are those of an elementwise operator. Edit them if this is not one."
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


def generate_cases(operator: Operator, matrix: Matrix) -> list[Case]:
    """A case for each edge and column. A kernel proposes shapes that its operator accepts."""
    kernel = find_kernel(operator.name)
    inputs = matrix.support.inputs
    required = sum(each.kind != "optional" for each in inputs)
    if kernel and kernel.propose and not kernel.takes(required, len(inputs)):
        names = ", ".join(each.name for each in inputs)
        raise _kernel_mismatch(operator, say("its inputs are ({names})", names=names))
    cases = []
    for number, column in _usable(matrix):
        for edge in Edge:
            if kernel and kernel.propose:
                case = _proposed(operator, kernel.propose, column, edge)
            else:
                case = _elementwise(operator, matrix.support, column, edge)
            if case:
                dtype = next(dtype for side in column.dtypes for dtype in side)
                cases.append(replace(case, name=f"c{number:02}_{dtype}_{edge}"))
    return cases


def _usable(matrix: Matrix) -> Iterator[tuple[int, Signature]]:
    """Skips columns with strings, resources and other dtypes that are not numbers."""
    for column in matrix.columns:
        if column.cells and all(find_format(cell.dtype) for cell in column.cells):
            yield column.number, signature_of_column(column)


def _proposed(
    operator: Operator,
    propose: Callable[[Column, Edge], Case | None],
    column: Signature,
    edge: Edge,
) -> Case | None:
    try:
        return propose(column.dtypes, edge)
    except (LookupError, StopIteration, ValueError) as error:
        # `propose` fails like this on parameters or dtypes that it was not written for.
        inputs, outputs = map(", ".join, column.dtypes)
        raise _kernel_mismatch(
            operator,
            say("there is no case for ({inputs}) to ({outputs})", inputs=inputs, outputs=outputs),
        ) from error


def _kernel_mismatch(operator: Operator, cause: Phrase) -> InputError:
    message = say(
        "this definition of {operator} does not fit its kernel: {cause}",
        operator=operator.name,
        cause=cause,
    )
    return InputError(message, operator.file)


def _elementwise(
    operator: Operator, support: ChipSupport, column: Signature, edge: Edge
) -> Case | None:
    ranges = [edge_range(edge, dtype) for dtype, _ in column.inputs]
    if not any(ranges):
        return None
    inputs = tuple(
        Input(
            dtype,
            None if parameter.kind == "optional" else _shape(edge, layout),
            layout,
            data_range=data_range,
        )
        for parameter, (dtype, layout), data_range in zip(
            support.inputs, column.inputs, ranges, strict=True
        )
    )
    groups = tuple(1 if each.kind == "dynamic" else None for each in support.inputs)
    return Case(
        edge,
        operator.name,
        inputs,
        tuple(Output(dtype, None, layout) for dtype, layout in column.outputs),
        {each.name: _value(each) for each in operator.attrs},
        remark=GUESSED,
        input_groups=groups if any(groups) else (),
    )


def _shape(edge: Edge, layout: str) -> Shape:
    return (1,) * (len(layout) - 2 if layout in PLAIN_LAYOUTS else 0) + edge_shape(edge)


def _value(attribute: Attribute) -> object:
    return PLACEHOLDERS.get(attribute.type, ()) if attribute.required else attribute.default


def _cell(cell: Cell) -> Cell:
    found = find_format(cell.dtype)
    return Cell(found.name if found else cell.dtype, cell.format or "ND")


def _first_of_each(operands: Sequence[Operand], groups: Sequence[int | None]) -> list[Operand]:
    return [each[0] if isinstance(each, list) else each for each in regroup(operands, groups)]


def _parse_cells(text: str) -> tuple[Cell, ...]:
    return tuple(Cell(*cell.partition(":")[::2]) for cell in text.split())
