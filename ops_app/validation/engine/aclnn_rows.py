"""TTK's case files for aclnn APIs, which list a call's inputs and outputs in the same columns."""

from collections.abc import Sequence

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.case_operands import Cells, entries_of, in_column

OUTPUT_INDEXES = "output_tensor_indexes"
INPLACE_INDEXES = "output_inplace_indexes"
TENSOR_COLUMNS = {
    "tensor_view_shapes": "shapes",
    "tensor_dtypes": "dtypes",
    "tensor_formats": "formats",
}


def is_aclnn_row(cells: Cells) -> bool:
    return "tensor_view_shapes" in cells and "input_shapes" not in cells


def as_kernel_row(cells: Cells) -> dict[str, str]:
    """Splits the tensors into inputs and outputs. One that is changed in place is both."""
    row = {column: cell for column, cell in cells.items() if column not in TENSOR_COLUMNS}
    row["op_name"] = row.pop("api_name", "")
    count = len(_entries(cells, "tensor_view_shapes"))
    in_place = read_indexes(cells, INPLACE_INDEXES, count)
    outputs = read_indexes(cells, OUTPUT_INDEXES, count) or in_place or [count - 1]
    inputs = [index for index in range(count) if index in in_place or index not in outputs]
    row[OUTPUT_INDEXES], row[INPLACE_INDEXES] = repr(tuple(outputs)), repr(tuple(in_place))
    for column, name in TENSOR_COLUMNS.items():
        row[f"input_{name}"] = _pick(_entries(cells, column), inputs)
        row[f"output_{name}"] = _pick(_entries(cells, column), outputs)
    ranges = _entries(cells, "input_data_ranges")
    if any(isinstance(each, tuple | list) for each in ranges):  # or else it is one bare range
        row["input_data_ranges"] = _pick(ranges, inputs)
    return row


def in_call_order(
    cells: Cells, inputs: Sequence[object], outputs: Sequence[object]
) -> list[object]:
    """Undoes the split. With no indexes in the cells, the outputs come last."""
    count = len(inputs) + len(outputs) - len(_entries(cells, INPLACE_INDEXES))
    in_place = read_indexes(cells, INPLACE_INDEXES, count)
    places = dict(zip(read_indexes(cells, OUTPUT_INDEXES, count), outputs, strict=False))
    rest = iter([*inputs, *outputs[len(places) :]])
    return [
        places[index] if index in places and index not in in_place else next(rest, None)
        for index in range(count)
    ]


def read_indexes(cells: Cells, column: str, count: int) -> list[int]:
    """Places among a call's `count` tensors. A negative one counts from the end."""
    with in_column(column):
        indexes = entries_of(cells.get(column, ""))
        if not all(type(index) is int and -count <= index < count for index in indexes):
            raise InputError(say("is not a list of places among {count} tensors", count=count))
    return [index % count for index in indexes]


def _entries(cells: Cells, column: str) -> Sequence[object]:
    with in_column(column):
        return entries_of(cells.get(column, ""))


def _pick(entries: Sequence[object], indexes: Sequence[int]) -> str:
    """A column that runs short repeats its last entry."""
    return repr(tuple(entries[min(n, len(entries) - 1)] for n in indexes)) if entries else ""
