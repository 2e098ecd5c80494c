"""Which operators a model uses: a typed list, or a table of the profiler's."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from dashboard.dtypes import dtype_labels, parse_dtype
from dashboard.files.numbers import plain_number
from dashboard.files.problems import InputError
from dashboard.files.text import MIB
from dashboard.names import normalise
from dashboard.phrases import say
from traces_app.engine.kernels import Kernel, is_kernel_table, read_kernels

MAX_USAGE_BYTES = 16 * MIB
MAX_OPERATORS = 20_000
MAX_ENTRIES = 200_000  # lines, and names with their repeats
HEADER_WITHIN = 100_000  # characters; a list may be one huge line

COMMUNICATION_PREFIX = "hcom_"  # HCCL's collectives are no operators
TOTAL_ROWS = ("total", "grandtotal", "合计", "总计")  # as a spreadsheet adds them
_NAME = re.compile(r"[A-Za-z_](?:[\w.-]|::)*", re.ASCII)
# A word starts at a letter, which leaves out bullets and numbering. A comma may group digits.
_WORD = re.compile(r"[^\W\d](?:[^\s,;、\"'`*|\[\]]|(?<=\d),(?=\d))*")
_LISTED = re.compile(rf"({_NAME.pattern})(?::([\w+]*))?(?:=([\d.,e+-]+))?", re.ASCII)


class Use(NamedTuple):
    time: float = 0  # on the device, in any one unit; 0 if it is not known
    dtypes: frozenset[str] = frozenset()  # of all inputs and outputs; none if any is not known

    def plus(self, other: "Use") -> "Use":
        is_known = self.dtypes and other.dtypes
        return Use(self.time + other.time, self.dtypes | other.dtypes if is_known else frozenset())


Usage = dict[str, Use]


def read_usage(text: str, name: str = "") -> Usage:
    """A profiler's table, or names between spaces, commas or lines, as in Add:bf16+int32=12.5."""
    text = unicodedata.normalize("NFKC", text)  # as a Chinese keyboard types brackets and commas
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_ENTRIES:
        raise _too_long(name)
    read = _from_table if is_kernel_table(text[:HEADER_WITHIN]) else _from_list
    spellings: dict[str, str] = {}
    usage: Usage = {}
    for count, (operator, use) in enumerate(read(text, name), 1):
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
        labels = "+".join(dtype_labels(dtypes))
        words.append(name + (f":{labels}" if labels else "") + (f"={time:.6g}" if time else ""))
    return " ".join(words)


def _from_table(text: str, name: str) -> Iterator[tuple[str, Use]]:
    for kernel in read_kernels(text, name):
        # A profile of level 0 may not tell a kernel's type. It is then listed under its own name.
        operator = kernel.type or re.sub(r"[^\w.-]", "_", kernel.name, flags=re.ASCII).strip("_")
        if not operator or kernel.is_communication or normalise(operator) in TOTAL_ROWS:
            continue
        if not _NAME.fullmatch(operator):
            cause = say("{name} is not an operator's name", name=repr(operator[:40]))
            raise InputError(cause, name, kernel.line)
        yield operator, Use((kernel.duration or 0) / 1000, _dtypes_of(kernel))


def _dtypes_of(kernel: Kernel) -> frozenset[str]:
    """Empty unless all are recorded. DT_UNDEFINED is an optional parameter that was left out."""
    dtypes = {tensor.dtype for tensor in kernel.inputs + kernel.outputs}
    if None in dtypes or not (kernel.inputs and kernel.outputs):
        return frozenset()
    return frozenset(filter(None, dtypes)) - {"DT_UNDEFINED"}


def _from_list(text: str, name: str) -> Iterator[tuple[str, Use]]:
    for line, content in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        without_marks = content.partition("#")[0].replace("[x]", "")  # a comment, a ticked box
        for word in (found[0] for found in _WORD.finditer(without_marks)):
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
            if not listed[1].startswith(COMMUNICATION_PREFIX):
                yield listed[1], Use(_time(listed[3] or "0", name, line), dtypes)


def _time(text: str, name: str, line: int) -> float:
    try:
        time = float(plain_number(text))
    except ValueError:
        time = math.nan
    if not 0 <= time < 1e30:
        raise InputError(say("{text} is not a time", text=repr(text[:40])), name, line)
    return time
