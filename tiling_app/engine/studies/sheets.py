"""CSV files with a column for each axis of a model."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from dashboard.files.numbers import plain_number
from dashboard.files.problems import InputError
from dashboard.files.sheets import Row, column_key, read_sheet
from dashboard.files.text import MIB
from dashboard.files.totals import without_sums
from dashboard.phrases import Phrase, say
from tiling_app.engine.inputs import not_a_size
from tiling_app.engine.model import MAX_SIZE, Model, SearchedAxis, ShapeAxis
from tiling_app.engine.units import with_dtypes_as_bytes

MAX_SHEET_BYTES = 8 * MIB

# "Sum" and "Mean" are missing on purpose: they are also names of operators.
_SUMMARY = re.compile(
    r"(?i)((grand|sub)[ -]?)?totals?:?|average:?|(合计|总计|小计|汇总|平均值?)[:：]?"
)
_WHOLE_OR_FRACTION = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # 4.000 is 4000 in German


class Sheet(NamedTuple):
    text: str
    file: str


def read_rows(
    sheet: Sheet, model: Model, wanted: Sequence[str], expected: Phrase, most: int
) -> tuple[list[Row], dict[str, str]]:
    """The rows, less any totals, and the column of each wanted axis that has one.

    `expected` names the columns, for the message if no header is found.
    """
    axes: list[ShapeAxis | SearchedAxis] = [*model.shape, *model.searched]
    spellings = [(axis.name, each) for axis in axes for each in (axis.alias, axis.name) if each]
    owners = Counter(key for _, key in {(name, column_key(each)) for name, each in spellings})

    def key_of(heading: str) -> str:
        """Letter case counts only where it tells two axes apart, such as M and m."""
        key = column_key(heading)
        return heading.strip() if owners[key] > 1 else key

    columns = [(name, key_of(each)) for name, each in spellings if name in wanted]
    keys = {key for _, key in columns}
    rows = read_sheet(*sheet, lambda found: bool(keys & found), expected, most + 1, key_of)
    if len(rows) > most:
        raise InputError(say("is over the limit of {limit:,} rows", limit=most), sheet.file)
    rows = [
        row for row in rows if not _SUMMARY.fullmatch(next(filter(None, row.cells.values()), ""))
    ]
    if not rows:
        raise InputError(say("has no row below its header"), sheet.file, 1)
    present = {name: key for name, key in columns if key in rows[0].cells}
    return without_sums(rows, present.values()), present


def read_size(model: Model, cell: str, name: str, file: str, line: int) -> int:
    try:
        cell = with_dtypes_as_bytes(model, name, cell)
    except InputError as error:
        raise InputError(error.phrase, file, line) from None
    if _WHOLE_OR_FRACTION.fullmatch(cell):
        message = say(
            "{name} is {cell}, which may be {whole} or {decimal:g}; write one of those",
            name=name,
            cell=cell,
            whole=cell.replace(".", ""),
            decimal=float(cell),
        )
        raise InputError(message, file, line)
    for decimal_mark in ".,":
        with suppress(ArithmeticError):  # Decimal's way to say that it is no number
            size = Decimal(plain_number(cell, decimal_mark))
            if 1 <= size <= MAX_SIZE and not size % 1:
                return int(size)
    raise InputError(not_a_size(name, cell), file, line)
