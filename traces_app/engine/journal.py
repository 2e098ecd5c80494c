"""A recording: gzipped lines of JSON, as `traces_app/injected/opatlas_recorder` writes them."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, format_size
from dashboard.phrases import say
from traces_app.engine.blocks import Blocks
from traces_app.engine.inputs import Input

MAGIC = b'["opatlas recording"'
FORMAT = 1
MAX_LINE_BYTES = 16 * MIB

Number = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Link = Annotated[int, msgspec.Meta(ge=-1, lt=2**31)]
Time = Annotated[int, msgspec.Meta(ge=0, lt=2**61)]  # nanoseconds
Text = Annotated[str, msgspec.Meta(max_length=4096)]


class Tagged(msgspec.Struct, array_like=True, gc=False):
    pass


class Process(Tagged, tag="opatlas recording"):
    """The lines up to the next of these are one process's."""

    format: int
    torch: Text
    rank: Text


class Chip(Tagged, tag="chip"):
    name: Text


class Signature(Tagged, tag="signature"):
    number: Number
    name: Text
    overload: Text
    inputs: tuple[Input, ...]
    outputs: tuple[Input, ...]
    children: list[Number]
    grad_enabled: bool
    writes: tuple[Number, ...]


class Site(Tagged, tag="site"):
    number: Number
    frames: list[tuple[Text, Number, Text]]  # file, line and function
    is_backward: bool


class CallLine(Tagged, tag="call"):
    signature: Number
    site: Number
    thread: Time
    phase: Literal[0, 1, 2]
    start: Time
    duration: Time
    inputs: list[Number]
    outputs: list[Number]
    new_values: list[Link]  # three numbers for each: its own, its base's and its origin


class OptimizerLine(Tagged, tag="optimizer"):
    name: Text
    site: Number
    thread: Time
    start: Time
    duration: Time


class StepLine(Tagged, tag="step"):
    number: Number
    start: Time
    duration: Time


class Stopped(Tagged, tag="stopped"):
    cause: str


Line = Process | Chip | Signature | Site | CallLine | OptimizerLine | StepLine | Stopped
_decode = msgspec.json.Decoder(Line).decode


class DamagedLineError(ValueError):
    """A line is cut off, is malformed, or contradicts those before it."""


def read_lines(blocks: Blocks) -> Iterator[Line]:
    pending = b""
    while block := blocks.read():
        *lines, pending = (pending + block).split(b"\n")
        try:
            yield from map(_decode, lines)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DamagedLineError from error
        if len(pending) > MAX_LINE_BYTES:
            raise InputError(say("has a line of over {limit}", limit=format_size(MAX_LINE_BYTES)))
    if pending or blocks.is_damaged:
        raise DamagedLineError
