"""A file of any size, gzipped or not, as a run of blocks."""

import gzip
import os
import zlib
from collections.abc import Callable
from io import BufferedReader

from dashboard.files.problems import InputError
from dashboard.files.text import GIB, KIB, format_size
from dashboard.phrases import say

BLOCK_BYTES = 384 * KIB  # its events then fit the processor's cache
MAX_TRACE_BYTES = 64 * GIB  # after unpacking
GZIP_MAGIC = b"\x1f\x8b"


class Blocks:
    def __init__(self, file: BufferedReader, name: str, on_read: Callable[[int], None]) -> None:
        """`on_read` is told how many bytes of the file itself have been read."""
        self.name = name
        self.size = 0  # of the content so far
        self.is_damaged = False
        self._file = file
        self._on_read = on_read
        self.is_packed = file.peek().startswith(GZIP_MAGIC)
        self._content = gzip.GzipFile(fileobj=file) if self.is_packed else file
        self._check(os.fstat(file.fileno()).st_size)

    def read(self) -> bytes:
        """The next block; empty at the end, or once a gzip stream has broken off."""
        parts = []
        wanted = BLOCK_BYTES
        try:
            # Unlike read, read1 loses nothing that it had unpacked before the break.
            while wanted and not self.is_damaged and (part := self._content.read1(wanted)):
                parts.append(part)
                wanted -= len(part)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.is_damaged = True
        block = b"".join(parts)
        self.size += len(block)
        self._check(self.size)
        self._on_read(self._file.tell())
        return block

    def seek(self, offset: int) -> None:
        self.size = self._content.seek(offset)
        self._on_read(self._file.tell())

    def _check(self, size: int) -> None:
        if size > MAX_TRACE_BYTES:
            message = f"is over the limit of {format_size(MAX_TRACE_BYTES)} for a trace"
            raise InputError(say("{message}; profile fewer steps", message=message), self.name)
