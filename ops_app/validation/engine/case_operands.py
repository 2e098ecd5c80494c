"""Reads and writes the columns that describe a case's tensors: shapes, dtypes and so on."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import zip_longest
from typing import Any, TypeGuard, TypeVar

from dashboard.files.numbers import plain_number
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, join, say
from ops_app.validation.engine.cases import (
    DEFAULT_ATOL,
    Input,
    Operand,
    Output,
    Tolerance,
    as_tuples,
)
from ops_app.validation.engine.formats import Shape, check_shape, format_named
from ops_app.validation.engine.literals import parse_literal

T = TypeVar("T")
Cells = Mapping[str, str]
Groups = tuple[int | None, ...]

MAX_OPERANDS = 4096
CACHED_CELLS = 64  # most cells repeat from row to row: this halves the time of the vendor's files


class CellError(InputError):
    """An error in one column, which a form shows beside that field."""

    def __init__(self, column: str, cause: Phrase) -> None:
        super().__init__(join(": ", (column, cause)))
        self.column = column
        self.cause = cause


@contextmanager
def in_column(column: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CellError(column, error.phrase) from None


def read_inputs(cells: Cells) -> tuple[tuple[Input, ...], Groups]:
    shapes, groups = _read_shapes(cells, "input_shapes")
    ranges = _per_tensor(cells, "input_data_ranges", groups, _data_range)
    operands = zip(_read_operands(cells, "input", shapes, groups), ranges, strict=True)
    return tuple(
        Input(*fields, data_range) for fields, data_range in operands
    ), _empty_unless_lists(groups)


def read_outputs(cells: Cells, inputs: Sequence[Input]) -> tuple[tuple[Output, ...], Groups]:
    with in_column("output_shapes"):
        stated = entries_of(cells.get("output_shapes", ""))
    if all(isinstance(entry, str) and entry.upper() == "ELEWISE" for entry in stated):
        count = _count_outputs(cells)
        is_elementwise = stated and cells.get("output_dtypes")
        shapes = [_broadcast(inputs) if is_elementwise else None] * count
        groups: Groups = (None,) * count
    else:
        shapes, groups = _read_shapes(cells, "output_shapes")
    pairs = _per_tensor(cells, "precision_tolerances", groups, _tolerance_pair)
    atols = _per_tensor(cells, "absolute_precision", groups, _tolerance)
    varying = set(map(int, re.findall(r"-?\d{1,9}", cells.get("output_shape_unknown_indexes", ""))))
    outputs = (
        Output(*fields, Tolerance(*pair, DEFAULT_ATOL if atol is None else atol), index in varying)
        for index, (fields, pair, atol) in enumerate(
            zip(_read_operands(cells, "output", shapes, groups), pairs, atols, strict=True)
        )
    )
    return tuple(outputs), _empty_unless_lists(groups)


def operand_columns(side: str, operands: Sequence[Operand], groups: Groups) -> dict[str, object]:
    """The values of `input_shapes` and the like. `side` is "input" or "output"."""
    columns: dict[str, Sequence[object]] = {
        "shapes": [each.shape for each in operands],
        "dtypes": [each.dtype or None for each in operands],
        "formats": [each.format for each in operands],
        "ori_shapes": [e.shape if e.ori_shape is None else e.ori_shape for e in operands],
        "ori_formats": [each.ori_format or each.format for each in operands],
    }
    return {f"{side}_{name}": as_tuples(values, groups) for name, values in columns.items()}


def _count_outputs(cells: Cells) -> int:
    """Where no shapes are listed, the longest of the outputs' columns says how many there are."""
    counts = []
    for column in ("output_shapes", "output_dtypes", "precision_tolerances", "absolute_precision"):
        with in_column(column):
            entries = entries_of(cells.get(column, ""))
        is_one_pair = column == "precision_tolerances" and not any(map(_is_list, entries))
        counts.append(len(entries[:1] if is_one_pair else entries))
    if max(counts) > MAX_OPERANDS:
        raise InputError(say("there are more than {limit:,} outputs", limit=MAX_OPERANDS))
    return max(counts)


def _read_operands(
    cells: Cells, side: str, shapes: list[Shape | None], groups: Groups
) -> Iterator[tuple[str, Shape | None, str, Shape | None, str]]:
    dtypes = _per_tensor(cells, f"{side}_dtypes", groups, _dtype)
    formats = _per_tensor(cells, f"{side}_formats", groups, _name)
    ori_formats = _per_tensor(cells, f"{side}_ori_formats", groups, _name)
    ori_column = f"{side}_ori_shapes"
    as_shapes = re.search(r"(?i)ELEWISE|-\d", cells.get(ori_column, ""))  # -1 is "any size"
    ori_shapes = [] if as_shapes else _read_shapes(cells, ori_column)[0][: len(shapes)]
    for index, (shape, ori_shape) in enumerate(zip_longest(shapes, ori_shapes)):
        if shape is not None and not dtypes[index]:
            cause = say("{side} {index} has a shape but no dtype", side=side, index=index)
            raise CellError(f"{side}_dtypes", cause)
        layout = formats[index] or ori_formats[index] or "ND"
        ori_layout = "" if ori_formats[index] == layout else ori_formats[index]
        yield dtypes[index], shape, layout, None if ori_shape == shape else ori_shape, ori_layout


def _read_shapes(cells: Cells, column: str) -> tuple[list[Shape | None], Groups]:
    with in_column(column):
        entries = entries_of(cells.get(column, ""))
        if entries and all(isinstance(entry, int) for entry in entries):
            entries = [entries]  # "((2, 3))", which lacks the comma of a tuple of one
        lists = [_is_list(entry) and any(map(_is_list, entry)) for entry in entries]
        shapes = [
            _shape(shape)
            for entry, is_list in zip(entries, lists, strict=True)
            for shape in (entry if is_list else [entry])
        ]
        if len(shapes) > MAX_OPERANDS:
            raise InputError(say("has more than {limit:,} tensors", limit=MAX_OPERANDS))
    pairs = zip(entries, lists, strict=True)
    return shapes, tuple(len(entry) if is_list else None for entry, is_list in pairs)


def _per_tensor(cells: Cells, column: str, groups: Groups, read: Callable[[Any], T]) -> list[T]:
    """One value for each tensor. A column that runs short repeats its last entry."""
    return _values_in(cells.get(column, ""), column, groups, read)


@lru_cache(CACHED_CELLS)
def _values_in(text: str, column: str, groups: Groups, read: Callable[[Any], Any]) -> list[Any]:
    holds_tuples = read in (_data_range, _tolerance_pair)

    def is_one_value(entry: object) -> bool:
        return not _is_list(entry) or (holds_tuples and not any(map(_is_list, entry)))

    def repeated(entry: Any, count: int) -> list[Any]:
        items = [entry] if is_one_value(entry) else entry or [None]
        return [items[min(index, len(items) - 1)] for index in range(count)]

    with in_column(column):
        entries = repeated(entries_of(text), len(groups))
        pairs = zip(entries, groups, strict=True)
        return [read(item) for entry, length in pairs for item in repeated(entry, length or 1)]


@lru_cache(CACHED_CELLS)
def entries_of(text: str) -> Sequence[Any]:
    if "," in text:  # a lone number, from a spreadsheet with decimal commas, is no tuple
        text = plain_number(text, decimal_mark=",")
    value = parse_literal(text, bare_words=True) if text else None
    return value if _is_list(value) else [] if value is None else [value]


def _is_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, tuple | list)


def _empty_unless_lists(groups: Groups) -> Groups:
    return groups if any(groups) else ()


def _broadcast(inputs: Sequence[Input]) -> Shape:
    backwards = [each.shape[::-1] for each in inputs if each.shape is not None]
    axes = [set(sizes) - {1} for sizes in zip_longest(*backwards, fillvalue=1)]
    return tuple(max(sizes, default=1) for sizes in reversed(axes))


def _shape(value: object) -> Shape | None:
    if value is None:
        return None
    if not _is_list(value) or not all(type(axis) is int and axis >= 0 for axis in value):
        raise InputError(say("{value} is not a shape, such as (8, 256)", value=repr(value)))
    check_shape(tuple(value))
    return tuple(value)


def _name(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise InputError(say("{value} is not a name", value=repr(value)))
    return "" if value in (None, "None") else str(value)


def _dtype(value: object) -> str:
    name = _name(value)
    return format_named(name).name if name else ""


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= sys.float_info.max)


def _data_range(value: object) -> tuple[float | None, ...]:
    bounds = () if value is None else value
    if not _is_list(bounds) or not all(bound is None or _is_number(bound) for bound in bounds):
        raise InputError(say("{value} is not a range, such as (-1, 1)", value=repr(value)))
    return tuple(bounds) if any(bound is not None for bound in bounds) else ()


def _tolerance(value: object) -> float | None:
    if value is None or (_is_number(value) and value >= 0):
        return value
    raise InputError(say("{value} is not a tolerance: a number from 0 up", value=repr(value)))


def _tolerance_pair(value: object) -> tuple[float | None, float | None]:
    match value:
        case None | []:
            return None, None
        case [rtol, ptol, *_]:  # TTK reads the first two
            return _tolerance(rtol), _tolerance(ptol)
    raise InputError(say("{value} is not a pair (rtol, ptol)", value=repr(value)))
