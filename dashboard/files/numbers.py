"""Numbers as people and spreadsheets write them: 1,234.5, 1.234,5 or 1 234."""

import re
from collections.abc import Sequence

from dashboard.files.problems import InputError
from dashboard.files.sheets import Row
from dashboard.phrases import say

_PLAIN = re.compile(r"\d*\.?\d*")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # the mark may group digits or start a fraction


def _spelling(decimal_mark: str, group_marks: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?P<group>[{group_marks}'’\s])\d{{3}}(?:(?P=group)\d{{3}})*|\d*"
    return re.compile(rf"[-+]?(?:{whole})(?:[{decimal_mark}]\d*)?(?:[eE][-+]?\d+)?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}  # by decimal mark


def plain_number(text: str, decimal_mark: str = ".") -> str:
    """`text` as `float` and `Decimal` take it: "131,072" is "131072". Other text is unchanged."""
    text = text.strip().replace("．", ".")
    if not (found := _SPELLINGS[decimal_mark].fullmatch(text)):
        return text
    return text.replace(found["group"] or " ", "").replace(",", ".")


def plain_column(rows: Sequence[Row], column: str, file: str) -> list[str]:
    """`plain_number` of each cell, with the decimal mark that the column as a whole shows.

    Beside 1,234,567 or 0.5, the cell 1,250 is 1250; beside 0,5 it is 1.25. With nothing to tell
    by, it is refused. 1.250 alone is 1.25, as profilers print three decimals.
    """
    cells = [row.cells[column] for row in rows]
    if all(map(_PLAIN.fullmatch, cells)):
        return cells
    marks = [[mark for mark in ".," if _SPELLINGS[mark].fullmatch(cell)] for cell in cells]
    shown = {fitting[0] for fitting in marks if len(fitting) == 1}
    plain = []
    for row, cell, fitting in zip(rows, cells, marks, strict=True):
        if len(shown) != 1 and _EITHER.fullmatch(cell) and (shown or "," in cell):
            message = say(
                "{name} is {cell}, which may be {whole} or {decimal:g}; write one of those",
                name=column,
                cell=cell,
                whole=re.sub("[.,]", "", cell),
                decimal=float(cell.replace(",", ".")),
            )
            raise InputError(message, file, row.line)
        mark = fitting[0] if len(fitting) == 1 else next(iter(shown), ".")
        plain.append(plain_number(cell, mark))
    return plain
