"""Streams the events of a JSON trace, a block at a time, however damaged or cut off it is."""

import json
import re
from collections.abc import Iterator

import msgspec

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size
from rules_app.engine.traces.blocks import Blocks

MAX_EVENT_BYTES = 16 * MIB
MAX_UNREADABLE_IN_A_ROW = 10_000
NEARBY = 64 * 1024  # how far a damaged event is followed past what seems to be its end

ARRAY_START = re.compile(rb'\A(?:\xef\xbb\xbf)?\s*\[(?=\s*(?:[{\]]|\Z))|"traceEvents"\s*:\s*\[')
ARRAY_END = re.compile(r'\]\s*(\}|,\s*"|\Z)')  # a stray bracket must not end it unnoticed
BETWEEN_EVENTS = r'\}\s*,\s*(?=\{\s*")'
LAST_BOUNDARY = re.compile(f".*({BETWEEN_EVENTS})".encode(), re.DOTALL)
NEXT_BOUNDARY = re.compile(BETWEEN_EVENTS)
SEPARATOR = re.compile(r"[\s,]*")
NEXT_KEY = r'\s*,\s*"(?:pid|tid|ts|cat|ph|dur|args|id)"\s*:'
NAME = re.compile(rf'"name"\s*:\s*"(.{{0,4096}}?)"(?={NEXT_KEY})', re.DOTALL)
ARGS = re.compile(r',\s*"args"\s*:.*', re.DOTALL)


class Args(msgspec.Struct, frozen=True, gc=False):
    stack: str | None = msgspec.field(name="Call stack", default=None)
    caller: str | None = msgspec.field(name="CallFrom", default=None)


class Event(msgspec.Struct, gc=False):
    ph: str = ""
    name: str = ""
    cat: str | None = None
    pid: int | str | None = None
    tid: int | str | None = None
    ts: msgspec.Raw = msgspec.Raw(b"null")
    dur: float | None = 0
    id: int | str | None = None
    args: Args | None = None


# Not strict, as a number may be quoted.
_decode_events = msgspec.json.Decoder(list[Event], strict=False).decode
_decode_event = msgspec.json.Decoder(Event, strict=False).decode
# Takes control characters in strings, and keeps every digit of a time stamp.
_scan = json.JSONDecoder(strict=False, parse_float=str, parse_constant=str).raw_decode
UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)


def decode_whole(data: bytes) -> list[Event] | None:
    """Events with commas between them. None if `data` is anything else."""
    try:
        return _decode_events(b"[%b]" % data)
    except UNREADABLE:
        return None


class EventStream:
    """Iterate over it for batches of events; after that, its attributes say how it went."""

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.head, self._pending = self._find_array()  # the head ends with the opening bracket
        self.is_complete = False
        self.skipped = 0
        self._is_lost = False  # the last piece was unreadable, so this may be the middle of one

    def __iter__(self) -> Iterator[list[Event]]:
        pending, unreadable = self._pending, 0
        while not self.is_complete and len(pending) <= MAX_EVENT_BYTES:
            skipped_before = self.skipped
            block = self.blocks.read()
            events, pending = self._decode(pending + block, is_last=not block)
            yield events
            unreadable = 0 if events else unreadable + self.skipped - skipped_before
            if not block or unreadable > MAX_UNREADABLE_IN_A_ROW:
                return

    def skip_to(self, offset: int) -> None:
        """Before iterating: the events up to this offset of a plain file are read already."""
        self.blocks.seek(offset)
        self._pending = b""

    def _find_array(self) -> tuple[bytes, bytes]:
        data = b""
        while len(data) <= MAX_EVENT_BYTES and (block := self.blocks.read()):
            data += block
            if start := ARRAY_START.search(data):
                return data[: start.end()], data[start.end() :]
        message = (
            'is not a trace: expected UTF-8 JSON with an array of events, bare or as "traceEvents"'
            f" within the first {format_size(MAX_EVENT_BYTES)}. If it is an archive, unpack it"
        )
        raise InputError(message if data else "is empty", self.blocks.name)

    def _decode(self, data: bytes, is_last: bool) -> tuple[list[Event], bytes]:
        """The events in `data`, and the bytes that must wait for the next block."""
        boundary = None if is_last else LAST_BOUNDARY.match(data)
        if boundary and (events := decode_whole(data[: boundary.start(1) + 1])):
            return events, data[boundary.end() :]
        events, rest = self._salvage(data.decode(errors="surrogateescape"), is_last)
        return events, rest.encode(errors="surrogateescape")

    def _salvage(self, text: str, is_last: bool) -> tuple[list[Event], str]:
        """The slow way, event by event, for a block with damage or with the end of the array."""
        events: list[Event] = []
        position = 0
        while (separator := SEPARATOR.match(text, position)) and separator.end() < len(text):
            position = separator.end()
            if not self._is_lost and (closing := ARRAY_END.match(text, position)):
                self.is_complete = is_last or bool(closing[1])
                break
            boundary = NEXT_BOUNDARY.search(text, position)
            end = boundary.start() + 1 if boundary else len(text)
            piece = text[position:end]
            read = _read_strictly(piece) or _read_leniently(text[position : end + NEARBY])
            if not (read or is_last) and len(text) - end < NEARBY:
                break  # it may only be unfinished
            if read := read or _read_with_name_escaped(piece):
                events.append(read[0])
                position += read[1]
                self._is_lost &= not read[0].ph
            elif boundary:
                # If the damage is in its arguments, the event can do without them.
                bare = _read_with_name_escaped(ARGS.sub("}", piece))
                events += [bare[0]] if bare else []
                self.skipped += not bare
                self._is_lost = True
                position = end
            else:
                break
        return events, text[position:]


# Each of these gives the event that a text starts with, and its length.


def _read_strictly(text: str) -> tuple[Event, int] | None:
    try:
        return _decode_event(text), len(text)
    except UNREADABLE:
        return None


def _read_with_name_escaped(text: str) -> tuple[Event, int] | None:
    """PyTorch has written names with bare quotes and backslashes."""
    mended = NAME.sub(lambda name: f'"name":{json.dumps(name[1])}', text, count=1)
    read = _read_leniently(mended)
    return read and (read[0], read[1] + len(text) - len(mended))


def _read_leniently(text: str) -> tuple[Event, int] | None:
    try:
        value, length = _scan(text)
        return _decode_event(json.dumps(value, ensure_ascii=False).encode(errors="replace")), length
    except UNREADABLE:
        return None
