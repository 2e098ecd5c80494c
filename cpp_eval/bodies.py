"""Keeps a syntax error inside its function, where it matters only if the function runs.

Tiling code often shares a file with a definition, and uses macros from headers that are not read.
The parser's recovery from one can swallow all that follows.
"""

from collections.abc import Iterator

from tree_sitter import Node

from cpp_eval.errors import missing
from cpp_eval.limits import Deadline
from cpp_eval.machine import Machine
from cpp_eval.stdlib.algorithms import STD
from cpp_eval.stdlib.strings import STRING
from cpp_eval.syntax import check_syntax, first_fault, parse, row_of

_BEFORE_A_BODY = (")", "}", "const", "noexcept", "override")
_CLOSING = {"{": "}", "(": ")"}


def parse_unit(code: bytes, deadline: Deadline) -> Node:
    root = parse(code, deadline)
    if first_fault(root):
        root = parse(b"".join(_sealed(root, deadline)), deadline)
        check_syntax(root)
    return root


def _sealed(root: Node, deadline: Deadline) -> Iterator[bytes]:
    """The code again, with a call that reports the error in place of each body that has one."""
    code, done = (root.text or b"").rjust(root.end_byte), root.start_byte
    yield b"\n" * row_of(root)
    for start, end in _bodies(root, deadline):
        body = code[start:end]
        if first_fault(_parse_body(body, deadline)):
            yield code[done:start]
            yield b'{opatlas_unparsed("%s");%s}' % (body.hex().encode(), b"\n" * body.count(b"\n"))
            done = end
    yield code[done:]


def _bodies(root: Node, deadline: Deadline) -> Iterator[tuple[int, int]]:
    """The offsets of the outermost bodies that may hold an error, found by matching brackets."""
    previous, start = "", 0
    awaited: list[str] = []
    for leaf in _loose_tokens(root):
        deadline.check()
        token = "" if leaf.is_missing else leaf.type
        if token in _CLOSING and (awaited or (token == "{" and previous in _BEFORE_A_BODY)):
            start = start if awaited else leaf.start_byte
            awaited.append(_CLOSING[token])
        elif awaited and token in _CLOSING.values():
            if token != (expected := awaited.pop()):
                raise missing(f"'{expected}'", row_of(leaf))
            if not awaited:
                yield start, leaf.end_byte
        previous = _last_token(leaf) or previous


def _loose_tokens(root: Node) -> Iterator[Node]:
    """Tokens around errors. A subtree with no error is one item, as its brackets balance."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.has_error and node.child_count:
            pending += reversed(node.children)
        else:
            yield node


def _last_token(node: Node) -> str:
    while node.child_count:
        node = node.children[-1]
    return "" if node.is_missing else node.type


def _parse_body(body: bytes, deadline: Deadline, row: int = 0) -> Node:
    return parse(b"\n" * row + b"void _() " + body, deadline)


@STD.function("opatlas_unparsed", STRING)
def _report(run: Machine, body: str) -> None:
    check_syntax(_parse_body(bytes.fromhex(body), run.deadline, row_of(run.calls[-1])))
