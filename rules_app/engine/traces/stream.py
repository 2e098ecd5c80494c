"""Streams the events of a JSON trace, a block at a time, however damaged or cut off it is."""

import re
from collections.abc import Iterator

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size
from rules_app.engine.traces import mending
from rules_app.engine.traces.blocks import Blocks
from rules_app.engine.traces.events import BETWEEN_EVENTS, Event, decode_run, last_boundary

MAX_EVENT_BYTES = 16 * MIB
MAX_UNREADABLE_IN_A_ROW = 10_000

ARRAY_START = re.compile(rb'\A(?:\xef\xbb\xbf)?\s*\[(?=\s*(?:[{\]]|\Z))|"traceEvents"\s*:\s*\[')
ARRAY_END = re.compile(r'\]\s*(\}|,\s*"|\Z)')  # a stray bracket must not end it unnoticed
NEXT_SEAM = re.compile(BETWEEN_EVENTS)
SEPARATOR = re.compile(r"[\s,]*")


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
        boundary = None if is_last else last_boundary(data)
        if boundary and (events := decode_run(data, 0, boundary[0])):
            return events, data[boundary[1] :]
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
            seam = NEXT_SEAM.search(text, position)
            end = seam.start() + 1 if seam else len(text)
            try:
                read = mending.read_event(text, position, end, is_last)
            except EOFError:
                break
            if read:
                events.append(read[0])
                position += read[1]
                self._is_lost &= not read[0].ph
            elif seam:
                bare = mending.without_arguments(text[position:end])
                events += [bare] if bare else []
                self.skipped += not bare
                self._is_lost = True
                position = end
            else:
                break
        return events, text[position:]
