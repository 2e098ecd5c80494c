"""CSV as spreadsheets really save it, and CSV that is safe to open in one."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

csv.field_size_limit(2**24)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by column_key, stripped; a cell that the row lacks is ""


def column_key(heading: str) -> str:
    """Makes "OP Type", "op-type" and " op_type" one column."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", heading).strip().casefold())


def find_header(
    text: str, is_header: Callable[[set[str]], bool], key_of: Callable[[str], str] = column_key
) -> tuple[str, int] | None:
    """The separator, and the header's line. `is_header` is shown each row's column keys."""
    for line, content in enumerate(islice(io.StringIO(text, None), MAX_ROWS_ABOVE_HEADER + 1), 1):
        splits = {sep: next(csv.reader([content], delimiter=sep), []) for sep in SEPARATORS}
        for separator in sorted(splits, key=lambda sep: -len(splits[sep])):
            if is_header({key_of(cell) for cell in splits[separator]}):
                return separator, line
    return None


def read_sheet(
    text: str,
    name: str,
    is_header: Callable[[set[str]], bool],
    expected: Message,
    stop_after: int | None = None,
    key_of: Callable[[str], str] = column_key,
) -> list[Row]:
    """The rows below the header. `expected` names its columns, for the message if it is absent.

    One more than a caller's limit on rows, as `stop_after`, makes its refusal quick.
    """
    found = find_header(text, is_header, key_of)
    if found is None:
        raise InputError(say("has no header row with {expected}", expected=expected), name, 1)
    separator, header_line = found
    records = _records(text, name, separator, header_line)
    keys = [key_of(heading) for heading in next(records)[1]]
    if repeated := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise InputError(say("has two columns named {name}", name=repeated[0]), name, header_line)

    rows = []
    for line, cells in records:
        if any(cells[len(keys) :]):
            message = say(
                "has {cells} cells under {headings} headings; is a quote missing?",
                cells=len(cells),
                headings=len(keys),
            )
            raise InputError(message, name, line)
        cells += [""] * (len(keys) - len(cells))
        if any(cells) and any(map(str.__ne__, map(key_of, cells), keys)):
            rows.append(Row(line, {k: cell for k, cell in zip(keys, cells, strict=False) if k}))
        if len(rows) == stop_after:
            break
    return rows


def _records(text: str, name: str, separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text, None), first - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            yield line, [_unguard(cell.strip()) for cell in cells]
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(say("is not valid CSV: {cause}", cause=error), name, line) from error


def write_sheet(headers: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Pass numbers as numbers: text that a spreadsheet would run as a formula gets a leading '."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_guard, headers))
    writer.writerows(map(_guard, row) for row in rows)
    return output.getvalue()


def _guard(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
