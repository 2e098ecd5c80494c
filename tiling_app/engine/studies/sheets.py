"""CSV with a column for each axis, and its numbers as spreadsheets write them."""

import math
import re
from collections.abc import Collection, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.files.sheets import Row, column_key, read_sheet
from dashboard.files.text import MIB
from dashboard.phrases import Phrase, say
from tiling_app.engine.inputs import not_a_size
from tiling_app.engine.model import MAX_SIZE, SearchedAxis, ShapeAxis

Axes = Sequence[ShapeAxis | SearchedAxis]

MAX_SHEET_BYTES = 8 * MIB

_GROUPED = re.compile(r"[1-9]\d{0,2}([,'’\s])\d{3}(?:\1\d{3})*(?:\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+,\d*|[1-9]\d{0,2}(?:\.\d{3}){2,}")


class Sheet(NamedTuple):
    text: str
    file: str


def read_rows(
    sheet: Sheet, axes: Axes, expected: Phrase, most: int
) -> tuple[list[Row], dict[str, str]]:
    """The rows, and each axis's column. `expected` names the columns, if no header is found."""
    rows = read_sheet(
        *sheet, lambda keys: bool(_columns(axes, keys)), expected, stop_after=most + 1
    )
    if not rows:
        raise InputError(say("has no row below its header"), sheet.file, 1)
    if len(rows) > most:
        raise InputError(say("is over the limit of {limit:,} rows", limit=most), sheet.file)
    return rows, _columns(axes, rows[0].cells)


def _columns(axes: Axes, keys: Collection[str]) -> dict[str, str]:
    """The column of each axis that has one, by its name or its alias."""
    spellings = ((axis.name, column_key(each)) for axis in axes for each in (axis.alias, axis.name))
    return {name: key for name, key in spellings if key and key in keys}


def read_size(cell: str, name: str, file: str, line: int) -> int:
    _refuse_if_ambiguous(cell, ".", name, file, line)
    size = _number(cell)
    if size is None or not 1 <= size <= MAX_SIZE or size % 1:
        raise InputError(not_a_size(name, cell), file, line)
    return int(size)


def read_time(cell: str, name: str, file: str, line: int) -> float:
    _refuse_if_ambiguous(cell, ",", name, file, line)
    time = float(_number(cell) or 0)
    if not 0 < time < math.inf:
        cause = say("{name} must be a number above 0, not {given!r}", name=name, given=cell)
        raise InputError(cause, file, line)
    return time


def _refuse_if_ambiguous(cell: str, mark: str, name: str, file: str, line: int) -> None:
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}", cell):
        whole, decimal = cell.replace(mark, ""), float(cell.replace(",", "."))
        message = say(
            "{name} is {cell}, which may be {whole} or {decimal:g}; write one of those",
            name=name,
            cell=cell,
            whole=whole,
            decimal=decimal,
        )
        raise InputError(message, file, line)


def _number(cell: str) -> Decimal | None:
    cell = cell.replace("．", ".")
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    elif _GROUPED_BY_POINTS.fullmatch(cell):
        cell = cell.replace(".", "")
    try:
        number = Decimal(re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", cell).replace(",", "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
