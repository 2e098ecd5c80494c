"""Whole files, read within a size limit, and their text."""

import hashlib
from pathlib import Path

from dashboard.files.problems import InputError
from dashboard.phrases import say

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB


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


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(say("is not UTF-8 text; save it as UTF-8"), name, line) from error


def decode_start(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def read_text(path: Path, limit: int, name: str = "") -> str:
    return decode(read_bytes(path, limit, name), name or str(path))


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def printable(text: str) -> str:
    """For a header, a terminal or a name, where a control character could do harm."""
    return "".join(filter(str.isprintable, text))
