"""The events of a JSON trace: what is read of each, and where one ends and the next begins."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

NEARBY = 64 * 1024  # bytes searched for a boundary, or read past an event's apparent end
# A "seam": the text between two events. It can also occur inside an event's arguments.
BETWEEN_EVENTS = r'\}\s*,\s*(?=\{\s*")'
SEAM = re.compile(BETWEEN_EVENTS.encode())
LAST_SEAM = re.compile(f".*({BETWEEN_EVENTS})".encode(), re.DOTALL)
UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)

Bytes = bytes | bytearray
Shapes = tuple[tuple[int | tuple[int, ...], ...], ...]


class Args(msgspec.Struct, frozen=True, gc=False):
    stack: str | None = msgspec.field(name="Call stack", default=None)
    caller: str | None = msgspec.field(name="CallFrom", default=None)


class ArgsWithInputs(Args, frozen=True, gc=False):
    """PyTorch writes lists, and Ascend a text. A list of tensors has a list of shapes."""

    types: str | tuple[str, ...] | None = msgspec.field(name="Input type", default=None)
    dims: str | Shapes = msgspec.field(name="Input Dims", default=())
    strides: Shapes = msgspec.field(name="Input Strides", default=())
    values: tuple[str, ...] = msgspec.field(name="Concrete Inputs", default=())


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


class EventWithInputs(Event, gc=False):
    args: ArgsWithInputs | None = None


# Not strict, as a number may be quoted.
decode_event = msgspec.json.Decoder(EventWithInputs, strict=False).decode
_decode_events = msgspec.json.Decoder(list[Event], strict=False).decode
_decode_with_inputs = msgspec.json.Decoder(list[EventWithInputs], strict=False).decode
# Takes control characters in strings, and keeps every digit of a time stamp.
scan = json.JSONDecoder(strict=False, parse_float=str, parse_constant=str).raw_decode


def decode_run(data: Bytes, start: int, end: int, with_inputs: bool) -> Sequence[Event] | None:
    """Events with commas between them. None if that part of `data` is anything else."""
    decode = _decode_with_inputs if with_inputs else _decode_events
    try:
        return decode(b"".join((b"[", memoryview(data)[start:end], b"]")))
    except UNREADABLE:
        return None


def first_boundary(data: Bytes, start: int) -> tuple[int, int] | None:
    """Where an event ends and where the next starts, in the bytes just after `start`."""
    seams = (seam.span() for seam in SEAM.finditer(data, start, start + NEARBY))
    return _first_before_an_event(data, seams, start + NEARBY)


def last_boundary(data: Bytes) -> tuple[int, int] | None:
    def seams() -> Iterator[tuple[int, int]]:
        end = len(data)
        while seam := LAST_SEAM.match(data, max(len(data) - NEARBY, 0), end):
            yield seam.span(1)
            end = seam.start(1) + 1

    return _first_before_an_event(data, seams(), len(data))


def _first_before_an_event(
    data: Bytes, seams: Iterator[tuple[int, int]], limit: int
) -> tuple[int, int] | None:
    """The first seam that an event seems to follow. `decode_run` fails if that is wrong."""
    for brace, following in seams:
        with suppress(*UNREADABLE):
            if "ph" in scan(data[following:limit].decode("latin-1"))[0]:
                return brace + 1, following
    return None
