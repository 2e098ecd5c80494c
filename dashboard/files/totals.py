"""The row of sums that a spreadsheet has below a table."""

import math
import re
from collections.abc import Collection
from contextlib import suppress

from dashboard.files.numbers import plain_number
from dashboard.files.sheets import Row

_LABEL = re.compile(r"(?i)\b(sum|(sub)?totals?|all|overall)\b|Σ|求和|总和|合计|总计|小计|汇总")
_ROUNDING = 1e-4


def without_sums(rows: list[Row], columns: Collection[str]) -> list[Row]:
    """Drops the last row if it is labelled as a sum, and its cells in `columns` add up.

    The label alone would not do, as Sum is also the name of an operator.
    """
    is_labelled = len(rows) > 2 and any(map(_LABEL.search, rows[-1].cells.values()))
    if is_labelled and all(_adds_up(rows, column) for column in columns):
        return rows[:-1]
    return rows


def _adds_up(rows: list[Row], column: str) -> bool:
    """A cell that is empty, or holds the label, says nothing against it."""
    cell = rows[-1].cells[column]
    if not cell or _LABEL.search(cell):
        return True
    for decimal_mark in ".,":
        with suppress(ValueError):
            cells = (plain_number(row.cells[column] or "0", decimal_mark) for row in rows)
            *parts, total = map(float, cells)
            if math.isclose(sum(parts), total, rel_tol=_ROUNDING):
                return True
    return False
