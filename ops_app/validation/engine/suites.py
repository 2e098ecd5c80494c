"""Cases for every column of an operator's dtype matrix."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.values import Attribute, ChipSupport, Operator
from ops_app.validation.engine.cases import Case, Input, Output
from ops_app.validation.engine.domains import finite_range
from ops_app.validation.engine.edges import Column, Edge, edge_range, edge_shape
from ops_app.validation.engine.formats import Shape, find_format
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.samples import (
    PLAIN_LAYOUTS,
    by_signature,
    fitting,
    parameter_of_each,
    sample_for,
)
from ops_app.validation.engine.signatures import Signature, signature_of_column

PLACEHOLDERS: dict[str, object] = {"bool": False, "float": 1.0, "int": 0, "str": ""}
GUESSED = "Shapes are those of an elementwise operator. Edit them if this is not one."


def generate_cases(operator: Operator, matrix: Matrix, samples: Sequence[Case] = ()) -> list[Case]:
    """A case for each edge and column.

    A kernel proposes shapes that its operator accepts. Without one they come from `samples`, the
    operator's imported cases, and where none of those fits a column they are a guess.
    """
    kernel = find_kernel(operator.name)
    inputs = matrix.support.inputs
    required = sum(each.kind != "optional" for each in inputs)
    if kernel and kernel.propose and not kernel.takes(required, len(inputs)):
        names = ", ".join(each.name for each in inputs)
        raise _kernel_mismatch(operator, say("its inputs are ({names})", names=names))
    cases = []
    grouped = by_signature(samples)
    for number, column in _usable(matrix):
        alike = fitting(grouped, column)
        for edge in Edge:
            if kernel and kernel.propose:
                case = _proposed(operator, kernel.propose, column, edge)
            else:
                shaped = (
                    sample_for(edge, alike, column)
                    if alike
                    else _elementwise(operator, matrix.support, column, edge)
                )
                case = shaped and _with_ranges(shaped, operator, matrix.support, edge)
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


def _elementwise(operator: Operator, support: ChipSupport, column: Signature, edge: Edge) -> Case:
    inputs = tuple(
        Input(dtype, None if parameter.kind == "optional" else _shape(edge, layout), layout)
        for parameter, (dtype, layout) in zip(support.inputs, column.inputs, strict=True)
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


def _with_ranges(case: Case, operator: Operator, support: ChipSupport, edge: Edge) -> Case | None:
    """None if no input's dtype has the edge's special values."""
    if not any(edge_range(edge, each.dtype) for each in case.inputs):
        return None
    inputs = []
    for each, n in zip(case.inputs, parameter_of_each(case.inputs, case.input_groups), strict=True):
        bounds = finite_range(operator.name, support.inputs[n].name, each.dtype, each.data_range)
        data_range = (
            (edge_range(edge, each.dtype, *bounds) or bounds) if bounds else each.data_range
        )
        inputs.append(replace(each, data_range=data_range))
    return replace(case, op=operator.name, inputs=tuple(inputs))


def _shape(edge: Edge, layout: str) -> Shape:
    return (1,) * (len(layout) - 2 if layout in PLAIN_LAYOUTS else 0) + edge_shape(edge)


def _value(attribute: Attribute) -> object:
    return PLACEHOLDERS.get(attribute.type, ()) if attribute.required else attribute.default
