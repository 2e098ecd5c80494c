"""A file of any size, gzipped or not, as a run of blocks."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader

from isal import igzip_lib

from dashboard.files.problems import InputError
from dashboard.files.text import GIB, KIB, format_size
from dashboard.phrases import say

BLOCK_BYTES = 384 * KIB  # its events then fit the processor's cache
MAX_TRACE_BYTES = 64 * GIB  # after unpacking
GZIP_MAGIC = b"\x1f\x8b"


class Blocks:
    def __init__(self, file: BufferedReader, on_read: Callable[[int], None]) -> None:
        """`on_read` is told how many bytes of the file itself have been read."""
        self.size = 0  # of the content so far
        self.is_damaged = False
        self._file = file
        self._on_read = on_read
        self.is_packed = file.peek().startswith(GZIP_MAGIC)
        self._blocks = (
            _unpack(file) if self.is_packed else iter(partial(file.read, BLOCK_BYTES), b"")
        )

    def read(self) -> bytes:
        """The next block; empty at the end, or once a gzip stream has broken off."""
        try:
            block = next(filter(None, self._blocks), b"")
        except (EOFError, igzip_lib.IsalError):  # type: ignore[misc]  # its stub is wrong
            block, self.is_damaged = b"", True
        self.size += len(block)
        check_size(self.size)
        self._on_read(self._file.tell())
        return block

    def seek(self, offset: int) -> None:
        """Only for a file that is not gzipped."""
        self.size = self._file.seek(offset)
        self._on_read(offset)


def _unpack(file: BufferedReader) -> Iterator[bytes]:
    """Not with GzipFile, which loses the last block of a truncated file."""
    data = b""
    # Streams may be joined or padded. Each starts on a full block: ISA-L may misread half a header.
    while data := data + file.read(max(BLOCK_BYTES - len(data), 0)):
        if data.startswith(b"\0"):
            data = data.lstrip(b"\0")
            continue
        stream = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
        yield stream.decompress(data, BLOCK_BYTES)
        while not stream.eof:
            data = file.read(BLOCK_BYTES) if stream.needs_input else b""
            if stream.needs_input and not data:
                raise EOFError
            yield stream.decompress(data, BLOCK_BYTES)
        data = stream.unused_data


def check_size(size: int) -> None:
    if size > MAX_TRACE_BYTES:
        limit = format_size(MAX_TRACE_BYTES)
        raise InputError(
            say("is over the limit of {limit} for a trace; profile fewer steps", limit=limit)
        )
