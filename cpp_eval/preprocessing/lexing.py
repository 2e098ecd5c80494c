"""Lines without comments, and the tokens of a line. The text is UTF-8, kept as bytes."""

import re
import string
from collections.abc import Iterator
from operator import length_hint
from typing import NamedTuple

from cpp_eval.errors import BudgetError
from cpp_eval.limits import MAX_MACRO_TOKENS
from dashboard.files.problems import InputError
from dashboard.files.text import SOURCE_ENCODINGS, decode
from dashboard.phrases import say

WORD_BYTES = frozenset((string.ascii_letters + string.digits + "_").encode())
_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))
_TOKEN = re.compile(
    rb"""([ \t\f\v]*+)(
        [A-Za-z_]\w*
      | \.?\d(?:[eEpP][+-]|[\w.'])*+
      | "(?:\\.|[^"])*+"? | '(?:\\.|[^'])*+'?
      | <<= | >>= | \.\.\. | ->\* | <=> | :: | -> | \+\+ | -- | << | >> | && | \|\| | \#\#
      | [-<>=!+*/%&|^]= | .
    )""",
    re.VERBOSE | re.DOTALL,
)
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()  # what a web page leaves in pasted code
_MARKS = bytes(ord("!" if byte in b"/\"'" + _NO_BREAK_SPACE[:1] else " ") for byte in range(256))
_HEX_DIGITS = frozenset(digit.encode() for digit in string.hexdigits)
_SPECIAL = b"/\\" + _NO_BREAK_SPACE[:1]
_STAR = ord("*")


class Token(NamedTuple):
    text: bytes
    spaced: bool = False
    hidden: frozenset[bytes] = frozenset()  # the macros that it came out of


def words(text: bytes) -> list[bytes]:
    return text.translate(_ONLY_WORDS).split()


def is_name(text: bytes) -> bool:
    return text[0] in WORD_BYTES and not text[:1].isdigit()


def quote(text: bytes) -> bytes:
    return b'"%s"' % text.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def too_many_tokens() -> BudgetError:
    return BudgetError(say("macros expand to more than {limit:,} tokens", limit=MAX_MACRO_TOKENS))


def tokens(line: bytes) -> list[Token]:
    found = _TOKEN.findall(b" " + line.rstrip())
    if len(found) > MAX_MACRO_TOKENS:
        raise too_many_tokens()
    return [Token(text, bool(space)) for space, text in found]


def _token_end(line: bytes, start: int) -> int:
    token = _TOKEN.match(line, start)
    return token.end() if token else len(line)


def code_lines(content: bytes, file: str) -> list[bytes]:
    """The file's lines without comments. A continued line is joined onto its first line."""
    lines = decode(content, file, SOURCE_ENCODINGS).encode().splitlines()
    _blank_headless_comments(lines)
    code: list[bytes] = []
    rest = iter(lines)
    for line in rest:
        if len(line.translate(None, _SPECIAL)) == len(line) and b'R"' not in line:
            code.append(line.strip())
            continue
        try:
            code.append(_without_comments(line, rest).strip())
        except EOFError as error:
            raise InputError(
                say("{opening} is never closed", opening=error), file, len(code) + 1
            ) from None
        code += [b""] * (len(lines) - length_hint(rest) - len(code))
    return code


def _blank_headless_comments(lines: list[bytes]) -> None:
    """Pasting often loses the `/**` of a comment, and leaves its starred lines and its end."""
    opened, blanked = False, 0
    for end, line in enumerate(lines):
        if _STAR not in line:
            continue
        if b"/*" in line:
            opened, blanked = b"*/" not in line.rpartition(b"/*")[2], end + 1
        elif b"*/" in line:
            if not opened and line.rstrip().endswith(b"*/"):
                start = end + 1
                while start > blanked and _is_starred(lines[start - 1]):
                    start -= 1
                if not blanked and all(map(_is_prose, lines[:start])):
                    start = 0  # the file's first comment need not have stars
                lines[start : end + 1] = [b""] * (end + 1 - start)
            opened, blanked = False, end + 1


def _is_starred(line: bytes) -> bool:
    text = line.replace(_NO_BREAK_SPACE, b" ").strip()
    return text in (b"", b"*") or (
        text.startswith((b"* ", b"*\t", b"**", b"*/", b"*\\", b"*@")) and b"/*" not in text
    )


def _is_prose(line: bytes) -> bool:
    text = line.strip()
    return not (text.startswith(b"#") or text.endswith((b";", b"{", b"}")))


def _spliced(line: bytes, more: Iterator[bytes]) -> bytes:
    parts = [line]
    while parts[-1].rstrip().endswith(b"\\"):
        parts[-1] = parts[-1].rstrip()[:-1]
        parts.append(next(more, b""))
    return b"".join(parts)


def _without_comments(line: bytes, more: Iterator[bytes]) -> bytes:
    line = _spliced(line, more)
    marks = line.translate(_MARKS)
    kept = []
    start = 0
    while (at := marks.find(b"!", start)) >= 0 and not line.startswith(b"//", at):
        current = line
        if line.startswith(b"/*", at):
            kept += [line[start:at], b" "]
            _, line, start = _read_until(b"*/", line, at + 2, more, "/*")
        elif line[at - 1 : at + 1] == b'R"' and (opening := line.find(b"(", at, at + 18)) > 0:
            kept.append(line[start : at - 1])
            closing = b')%s"' % line[at + 1 : opening]
            text, line, start = _read_until(closing, line, opening + 1, more, 'R"(')
            kept.append(quote(text))
        elif line.startswith(_NO_BREAK_SPACE, at):
            kept += [line[start:at], b" "]
            start = at + len(_NO_BREAK_SPACE)
        else:
            is_digit_separator = line[at] == ord("'") and line[at - 1 : at] in _HEX_DIGITS
            end = at + 1 if is_digit_separator else _token_end(line, at)
            kept.append(line[start:end])
            start = end
        if line is not current:
            marks = line.translate(_MARKS)
    return b"".join([*kept, line[start:at] if at >= 0 else line[start:]])


def _read_until(
    closing: bytes, line: bytes, start: int, more: Iterator[bytes], opening: str
) -> tuple[bytes, bytes, int]:
    """The text before `closing`, the line on which that stands, and the place just after it."""
    passed = []
    while (end := line.find(closing, start)) < 0:
        passed.append(line[start:])
        following = next(more, None)
        if following is None:
            raise EOFError(opening)
        line, start = following, 0
    text = b"\n".join([*passed, line[start:end]])
    return text, _spliced(line, more) if passed else line, end + len(closing)
