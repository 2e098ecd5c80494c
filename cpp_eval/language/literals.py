"""Numbers, characters and strings as they are written."""

import string
from decimal import Decimal
from itertools import takewhile

from tree_sitter import Node

from cpp_eval import arithmetic
from cpp_eval.errors import not_defined
from cpp_eval.machine import Machine, expression
from cpp_eval.pointers import NULL
from cpp_eval.scalars import (
    CHAR,
    FLOAT,
    INT,
    INT64,
    LONG_LONG,
    UINT,
    UINT64,
    UNSIGNED_LONG_LONG,
    nearest_float32,
)
from cpp_eval.scope import Scope
from cpp_eval.syntax import text, unsupported

_ESCAPES = dict(zip("abefnrtv\n", b"\a\b\x1b\f\n\r\t\v\n", strict=True))
_MAX_NUMBER_LENGTH = 400
_INTEGERS = (INT, UINT, INT64, UINT64, LONG_LONG, UNSIGNED_LONG_LONG)


@expression("true", "false", "null")
def _keyword(run: Machine, node: Node, scope: Scope) -> object:
    return NULL if node.type == "null" else node.type == "true"


@expression("number_literal")
def _number_literal(run: Machine, node: Node, scope: Scope) -> float:
    try:
        return number_value(text(node))
    except (ValueError, ArithmeticError):
        raise unsupported(node) from None


def number_value(spelling: str) -> float:
    spelling = spelling.lower().replace("'", "")
    if len(spelling) > _MAX_NUMBER_LENGTH:
        raise ValueError(spelling)
    if spelling[0] in "+-":  # the grammar counts the sign as part of the literal
        return arithmetic.unary(spelling[0], number_value(spelling[1:]))
    if not spelling.startswith("0x") and ("." in spelling or "e" in spelling):
        return _float32(spelling[:-1]) if spelling.endswith("f") else float(spelling)
    return _integer(spelling)


def _float32(decimal: str) -> float:
    return FLOAT.cast(nearest_float32(float(decimal), Decimal(decimal)))


def _integer(spelling: str) -> int:
    digits = spelling.rstrip("ul")
    suffix = spelling[len(digits) :]
    base = {"0x": 16, "0b": 2}.get(digits[:2], 8 if digits.startswith("0") else 10)
    number = int(digits, base)
    for candidate in _INTEGERS[2 * suffix.count("l") :]:
        allowed = "u" not in suffix if candidate.signed else "u" in suffix or base != 10
        if allowed and number <= candidate.highest:
            return candidate.cast(number)
    raise OverflowError(spelling)


@expression("string_literal")
def _string(run: Machine, node: Node, scope: Scope) -> str:
    spelling = (node.text or b"").removeprefix(b"u8")
    if not spelling.startswith(b'"'):
        raise unsupported(node)
    if b"\\" not in spelling:
        return spelling[1:-1].decode(errors="replace")
    content = b"".join(map(_piece, node.named_children))
    if 0 in content:
        raise unsupported(node)
    return content.decode(errors="replace")


@expression("concatenated_string")
def _concatenation(run: Machine, node: Node, scope: Scope) -> str:
    for part in node.named_children:
        if part.type != "string_literal":
            raise not_defined(text(part))
    return "".join(str(_string(run, part, scope)) for part in node.named_children)


@expression("char_literal")
def _character(run: Machine, node: Node, scope: Scope) -> int:
    content = b"".join(map(_piece, node.named_children))
    if len(content) != 1:
        raise unsupported(node)
    return CHAR.cast(content[0])


def _piece(node: Node) -> bytes:
    if node.type != "escape_sequence":
        return node.text or b""
    escape = text(node)[1:]
    try:
        if escape[0] in "uU":
            return chr(int(escape[1:], 16)).encode()
        if escape[0] == "x":
            return bytes([int(escape[1:], 16)])
        if octal := "".join(takewhile(string.octdigits.__contains__, escape)):
            return bytes([int(octal, 8)]) + escape[len(octal) :].encode()
    except ValueError:
        raise unsupported(node) from None
    return bytes([_ESCAPES[escape]]) if escape in _ESCAPES else escape.encode()
