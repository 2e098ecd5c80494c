"""Streams the events of a JSON trace, a block at a time, however damaged or cut off it is."""

import re
from collections.abc import Iterator, Sequence

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size
from dashboard.phrases import Phrase, say
from traces_app.engine import mending
from traces_app.engine.blocks import Blocks
from traces_app.engine.events import BETWEEN_EVENTS, Event, decode_run, last_boundary

MAX_EVENT_BYTES = 16 * MIB
MAX_UNREADABLE_IN_A_ROW = 10_000

# torch_npu appends ",{…" to what it wrote of the device's events, which may be "[" or nothing.
BARE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*,|\[|,)(?=\s*(?:[{\]]|\Z))")
NAMED_START = re.compile(rb'"traceEvents"\s*:\s*\[')
ARRAY_END = re.compile(r'\]\s*(\}|,\s*"|\Z)')  # a stray bracket must not end it unnoticed
NEXT_SEAM = re.compile(BETWEEN_EVENTS)
SEPARATOR = re.compile(r"[\s,]*")


class EventStream:
    """Iterate over it for batches of events; afterwards, its attributes say what was lost."""

    def __init__(self, blocks: Blocks, with_inputs: bool = False) -> None:
        self.blocks = blocks
        self._with_inputs = with_inputs
        self.head, self._pending = self._find_array()  # the head ends with the opening bracket
        self.is_complete = False
        self.obstacle: Phrase | None = None  # why it stopped before the end of the file
        self.skipped = 0
        self._unreadable = 0  # in a row
        self._is_lost = False  # the last piece was unreadable, so this may be the middle of one

    def __iter__(self) -> Iterator[Sequence[Event]]:
        pending = self._pending
        while not self.is_complete and not self.obstacle:
            more = self._read_after(pending)
            events, pending = self._decode(pending + more, is_last=not more)
            yield events
            if not more:
                return
            if len(pending) > MAX_EVENT_BYTES:
                self.obstacle = say("an event of over {limit}", limit=format_size(MAX_EVENT_BYTES))

    def skip_to(self, offset: int) -> None:
        """Skips the events of a plain file before `offset`. Call it before iterating."""
        self.blocks.seek(offset)
        self._pending = b""

    def _read_after(self, pending: bytes) -> bytes:
        """A block, or enough to double `pending`, so that a long event is seldom rescanned."""
        more = self.blocks.read()
        wanted = min(len(pending), MAX_EVENT_BYTES - len(pending))
        while len(more) < wanted and (block := self.blocks.read()):
            more += block
        return more

    def _find_array(self) -> tuple[bytes, bytes]:
        data = b""
        while len(data) <= MAX_EVENT_BYTES and (more := self._read_after(data)):
            data += more
            if start := BARE_START.match(data) or NAMED_START.search(data):
                return data[: start.end()], data[start.end() :]
        if not data:
            is_damaged = self.blocks.is_damaged
            raise InputError(say("is a damaged gzip file") if is_damaged else say("is empty"))
        message = say(
            'is not a trace: expected UTF-8 JSON with an array of events, bare or as "traceEvents"'
            " within the first {limit}. If it is an archive, unpack it",
            limit=format_size(MAX_EVENT_BYTES),
        )
        raise InputError(message)

    def _decode(self, data: bytes, is_last: bool) -> tuple[Sequence[Event], bytes]:
        """The events in `data`, and the bytes that must wait for the next block."""
        boundary = None if is_last else last_boundary(data)
        if boundary and (events := decode_run(data, 0, boundary[0], self._with_inputs)):
            self._unreadable = 0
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
                self._unreadable = 0
            elif seam:
                bare = mending.without_arguments(text[position:end])
                events += [bare] if bare else []
                self.skipped += not bare
                self._unreadable = 0 if bare else self._unreadable + 1
                self._is_lost = True
                position = end
            else:
                break
            if self._unreadable > MAX_UNREADABLE_IN_A_ROW:
                self.obstacle = say(
                    "over {limit:,} unreadable events in a row", limit=MAX_UNREADABLE_IN_A_ROW
                )
                break
        return events, text[position:]
