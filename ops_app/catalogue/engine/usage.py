"""Which operators a model uses: a typed list, or a table of the profiler's."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from dashboard.dtypes import dtype_label, dtype_order, find_dtype, parse_dtype
from dashboard.files.problems import InputError
from dashboard.files.sheets import Row, find_header, read_sheet
from dashboard.files.text import MIB
from dashboard.names import normalise
from dashboard.phrases import say

MAX_USAGE_BYTES = 16 * MIB
MAX_OPERATORS = 20_000
MAX_ENTRIES = 200_000  # lines, and names with their repeats
HEADER_WITHIN = 100_000  # characters; a list may be one huge line

NAME_COLUMNS = ("op_type", "optype", "type")
TIME_COLUMNS = ("total_time(us)", "task_duration(us)", "duration(us)")
DTYPE_COLUMNS = ("input_data_types", "output_data_types")
LEFT_OUT = ("", "DT_UNDEFINED", "UNDEFINED")  # an optional parameter
BLANKS = ("", "N/A")
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_WORD = re.compile(r"[^\s,;、\"'\[\]]+")
_LISTED = re.compile(rf"({_NAME.pattern})(?::([\w+]+))?(?:=([\d.e+-]+))?", re.ASCII)
_NUMBER_IN_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+\.\d*|\d{1,3}(,\d{3}){2,}")


class Use(NamedTuple):
    time: float = 0  # on the device, in any one unit; 0 if it is not known
    dtypes: frozenset[str] = frozenset()  # of all inputs and outputs; none if any is not known

    def plus(self, other: "Use") -> "Use":
        is_known = self.dtypes and other.dtypes
        return Use(self.time + other.time, self.dtypes | other.dtypes if is_known else frozenset())


Usage = dict[str, Use]


def read_usage(text: str, name: str = "") -> Usage:
    """A list has names apart by spaces, commas or lines. One may be Name:bf16+int32=12.5."""
    text = unicodedata.normalize("NFKC", text)  # as a Chinese keyboard types brackets and commas
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_ENTRIES:
        raise _too_long(name)
    is_sheet = find_header(text[:HEADER_WITHIN], _is_header)
    uses = _from_sheet(text, name) if is_sheet else _from_list(text, name)
    spellings: dict[str, str] = {}
    usage: Usage = {}
    for count, (operator, use) in enumerate(uses, 1):
        if count > MAX_ENTRIES:
            raise _too_long(name)
        spelling = spellings.setdefault(normalise(operator), operator)
        usage[spelling] = usage[spelling].plus(use) if spelling in usage else use
        if len(usage) > MAX_OPERATORS:
            raise InputError(
                say("names more than the limit of {limit:,} operators", limit=MAX_OPERATORS), name
            )
    if not usage:
        raise InputError(say("names no operator"), name)
    return usage


def _too_long(name: str) -> InputError:
    cause = say("has more than the limit of {limit:,} lines or names", limit=MAX_ENTRIES)
    return InputError(cause, name)


def write_usage(usage: Usage) -> str:
    """As a list that `read_usage` takes."""
    words = []
    for name, (time, dtypes) in usage.items():
        labels = "+".join(map(dtype_label, sorted(dtypes, key=dtype_order)))
        words.append(name + (f":{labels}" if labels else "") + (f"={time:.6g}" if time else ""))
    return " ".join(words)


def _is_header(keys: set[str]) -> bool:
    return not keys.isdisjoint(NAME_COLUMNS)


def _from_sheet(text: str, name: str) -> Iterator[tuple[str, Use]]:
    for row in read_sheet(text, name, _is_header, "OP Type"):
        operator = _first(row, NAME_COLUMNS)
        if operator.upper() in BLANKS:
            continue
        if not _NAME.fullmatch(operator):
            cause = say("{name} is not an operator's name", name=repr(operator[:40]))
            raise InputError(cause, name, row.line)
        dtypes = _profiled_dtypes(*(row.cells.get(column, "") for column in DTYPE_COLUMNS))
        yield operator, Use(_time(_first(row, TIME_COLUMNS), name, row.line), dtypes)


@lru_cache(1024)
def _profiled_dtypes(inputs: str, outputs: str) -> frozenset[str]:
    """The profiler writes DT_BF16;FLOAT, or N/A at a level that does not record them."""
    words = (word.strip('" ') for word in f"{inputs};{outputs}".upper().split(";"))
    found = [find_dtype(word) for word in words if word not in LEFT_OUT]
    return frozenset(filter(None, found) if inputs and outputs and all(found) else ())


def _first(row: Row, columns: tuple[str, ...]) -> str:
    return next((row.cells[column] for column in columns if column in row.cells), "")


def _from_list(text: str, name: str) -> Iterator[tuple[str, Use]]:
    for line, content in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        for word in map(itemgetter(0), _WORD.finditer(content.partition("#")[0])):
            listed = _LISTED.fullmatch(word)
            if not listed:
                message = say(
                    "{word} is not an operator's name; a table needs an OP Type column",
                    word=repr(word[:40]),
                )
                raise InputError(message, name, line)
            try:
                dtypes = frozenset(map(parse_dtype, listed[2].split("+")) if listed[2] else ())
            except InputError as error:
                raise InputError(error.phrase, name, line) from error
            yield listed[1], Use(_time(listed[3] or "", name, line), dtypes)


def _time(text: str, name: str, line: int) -> float:
    """A spreadsheet may have saved it as 1234,5 or as 1,234.5."""
    if text.upper() in BLANKS:
        return 0
    try:
        time = float(text.replace(",", "" if _NUMBER_IN_THOUSANDS.fullmatch(text) else "."))
    except ValueError:
        time = math.nan
    if not 0 <= time < 1e30:
        raise InputError(say("{text} is not a time", text=repr(text[:40])), name, line)
    return time
