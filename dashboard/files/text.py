"""Whole files, read within a size limit, and their text."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

from dashboard.files.problems import InputError
from dashboard.phrases import say

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

ENCODINGS = ("utf_8", "utf_16", "gb18030")  # Windows tools save UTF-16, and Chinese Excel GBK
SOURCE_ENCODINGS = (*ENCODINGS, "latin_1")  # a compiler takes any bytes in a comment
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, which is a zip, and .xls
SAVE_AS_CSV = say("is a workbook, not text; save the sheet as CSV")


def format_size(size: float) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size:.0f} bytes"


def read_bytes(path: Path, limit: int, name: str = "") -> bytes:
    """`name` is what messages call the file, if not its path."""
    name = name or str(path)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(say("cannot be read: {cause}", cause=error.strerror), name) from error
    check_size(len(data), limit, name)
    return data


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            say("is over the limit of {limit} for its kind", limit=format_size(limit)), name
        )


def decode(data: bytes, name: str, encodings: Sequence[str] = ENCODINGS) -> str:
    """By its byte order mark, or else in the first of the encodings that its bytes are valid in."""
    from charset_normalizer import from_bytes  # not every command reads text

    if data.startswith(WORKBOOK_SIGNATURES):
        raise InputError(SAVE_AS_CSV, name)
    # Sampling one byte, with no threshold, turns off the guess by language: that takes "µs" in
    # UTF-8 for Chinese, and refuses GBK that has much punctuation.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=list(encodings),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(say("is not UTF-8, UTF-16 or GBK text; save it as UTF-8"), name, 1)
    return str(match)


def decode_start(data: bytes) -> str:
    """Enough to tell a file's kind by: its ASCII is right in every encoding, wherever it is cut."""
    return data.replace(b"\0", b"").decode("utf-8-sig", "ignore")


def read_text(path: Path, limit: int, name: str = "") -> str:
    return decode(read_bytes(path, limit, name), name or str(path))


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def printable(text: str) -> str:
    """For a header, a terminal or a name, where a control character could do harm."""
    return "".join(filter(str.isprintable, text))
