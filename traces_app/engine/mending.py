"""Recovers what it can of one damaged event."""

import json
import re
from contextlib import suppress
from types import UnionType

from traces_app.engine.events import NEARBY, UNREADABLE, Event, decode_event, scan

NEXT_KEY = r'\s*,\s*"(?:pid|tid|ts|cat|ph|dur|args|id)"\s*:'
EVENT_END = r"\s*\}\s*(?:,\s*\{|\]|\Z)"
LAST_NAME_KEY = re.compile(r'.*"name"\s*:\s*"', re.DOTALL)
NAME = re.compile(rf'(.{{0,4096}}?)"(?={NEXT_KEY}|{EVENT_END})', re.DOTALL)
ARGS = re.compile(r',\s*"args"\s*:.*', re.DOTALL)
LONGEST_TOKEN = len("-Infinity")
SITE_KEYS = ("Call stack", "CallFrom")
INESSENTIAL: dict[str, type | UnionType] = {"name": str, "cat": str, "id": int | str, "args": dict}

Read = tuple[Event, int] | None  # an event, and the length of its text


def read_event(text: str, start: int, seam: int, is_last: bool) -> Read:
    """The event at `start`, which seems to end at `seam`. None if it is unreadable.

    Raises EOFError if `text` ends inside the event, so that the caller reads on. Skipping to the
    next seam instead would take objects among its arguments for events.
    """
    if read := _read_strictly(text[start:seam]):
        return read
    for end in (seam + NEARBY, len(text)):
        part = text[start:end]
        if read := _read_leniently(part):
            return read
        if not _is_unfinished(part):
            break
    else:
        raise EOFError
    if not is_last and len(text) - seam < NEARBY:
        raise EOFError  # it may be both damaged and unfinished
    return _read_with_name_escaped(part)


def without_arguments(piece: str) -> Event | None:
    """If the damage is in its arguments, the event can do without them."""
    bare = ARGS.sub("}", piece)
    read = _read_leniently(bare) or _read_with_name_escaped(bare)
    return read[0] if read else None


def _read_strictly(text: str) -> Read:
    try:
        return decode_event(text), len(text)
    except UNREADABLE:
        return None


def _read_leniently(text: str) -> Read:
    """Takes invalid bytes, control characters, and any type in a field that is not essential."""
    try:
        fields, length = scan(text)
        if not isinstance(fields, dict):
            return None
        fields = {k: v for k, v in fields.items() if isinstance(v, INESSENTIAL.get(k, object))}
        with suppress(*UNREADABLE):
            return _as_event(fields), length
        args = fields.get("args", {})
        fields["args"] = {key: args[key] for key in SITE_KEYS if isinstance(args.get(key), str)}
        return _as_event(fields), length
    except UNREADABLE:
        return None


def _as_event(fields: dict[str, object]) -> Event:
    return decode_event(json.dumps(fields, ensure_ascii=False).encode(errors="replace"))


def _read_with_name_escaped(text: str) -> Read:
    """PyTorch has written names with bare quotes and backslashes."""
    error = _syntax_error(text)
    key = error and LAST_NAME_KEY.match(text, 0, error.pos + 1)
    name = key and NAME.match(text, key.end())
    if not name:
        return None
    mended = text[: name.start()] + json.dumps(name[1])[1:] + text[name.end() :]
    read = _read_leniently(mended)
    return read and (read[0], read[1] + len(text) - len(mended))


def _is_unfinished(text: str) -> bool:
    """Whether `text` is the start of a valid JSON value, and ends before the value does."""
    error = _syntax_error(text)
    return error is not None and (
        error.msg.startswith("Unterminated") or len(text) - error.pos < LONGEST_TOKEN
    )


def _syntax_error(text: str) -> json.JSONDecodeError | None:
    try:
        scan(text)
    except json.JSONDecodeError as error:
        return error.with_traceback(None)  # or a cycle would keep the text in memory
    except UNREADABLE:
        pass
    return None
