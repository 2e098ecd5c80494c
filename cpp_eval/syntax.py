"""The tree-sitter parse, and small questions about its nodes."""

from collections.abc import Iterator

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from cpp_eval.errors import BudgetError, CppError, missing, not_evaluated, syntax_error
from cpp_eval.limits import (
    MAX_STATEMENT_ANGLES,
    MAX_STATEMENT_OPERATORS,
    MAX_UNIT_ANGLES,
    MAX_UNIT_OPERATORS,
    Deadline,
)
from dashboard.files.text import KIB
from dashboard.phrases import say

CPP = Language(tree_sitter_cpp.language())
_MAX_PARSES = 8
_UNTIMED_BYTES = 16 * KIB
_PIECE_BYTES = 256
_UNCOUNTED = bytes(byte for byte in range(256) if byte not in b";\n([{<+-*/&|!~?=")


def parse(code: bytes, deadline: Deadline) -> Node:
    """The grammar knows no names, and may take `(a * (b)) + c` for a cast of `+c`.

    Doubling the parentheses settles that. A true cast to a named type is then told apart later.
    """
    _check_size(code)
    for _ in range(_MAX_PARSES):
        root = _parse_once(code, deadline)
        doubled = sorted({each for cast in _doubtful_casts(root, code, deadline) for each in cast})
        if not doubled:
            break
        deadline.check_now()
        starts, ends = [0, *doubled], [*(offset + 1 for offset in doubled), len(code)]
        code = b"".join(code[start:end] for start, end in zip(starts, ends, strict=True))
    return root


def _parse_once(code: bytes, deadline: Deadline) -> Node:
    """Long code is first fed to the parser in pieces, which stop when the time is up."""
    if len(code) <= _UNTIMED_BYTES:
        return Parser(CPP).parse(code).root_node

    def piece(offset: int, _: object) -> bytes:
        return b"" if deadline.has_passed() else code[offset : offset + _PIECE_BYTES]

    Parser(CPP).parse(piece)
    deadline.check_now()
    return Parser(CPP).parse(code).root_node  # a tree made from pieces is slow to give its text


def _check_size(code: bytes) -> None:
    """The parser's memory cannot be capped, so this limits the counts that it grows with."""
    counted = code.replace(b"<<", b"+").translate(None, _UNCOUNTED)
    operators = len(counted) - counted.count(b"\n") + code.count(b",") + code.count(b"::")
    if operators > MAX_UNIT_OPERATORS or counted.count(b"<") > MAX_UNIT_ANGLES:
        raise BudgetError(say("has too many operators and brackets, with its headers"))
    row = 0
    for signs in counted.split(b";"):
        breaks = signs.count(b"\n")
        if (
            len(signs) - breaks > MAX_STATEMENT_OPERATORS
            or signs.count(b"<") > MAX_STATEMENT_ANGLES
        ):
            start = row + len(signs) - len(signs.lstrip())
            raise BudgetError(say("a statement has too many operators and brackets"), start)
        row += breaks


def _doubtful_casts(root: Node, code: bytes, deadline: Deadline) -> Iterator[tuple[int, int]]:
    """The offsets of the parentheses of each cast that could as well be an operand."""
    offset = 0
    while offset := code.find(b")", offset) + 1:
        following = code[offset : offset + 40].lstrip()
        if following.startswith((b"+", b"-", b"*", b"&")) and not following.startswith(b"->"):
            deadline.check()
            closing = root.descendant_for_byte_range(offset - 1, offset)
            cast = closing.parent if closing else None
            if cast and cast.type == "cast_expression":
                specifier = field(field(cast, "type"), "type")
                if specifier.type not in ("primitive_type", "sized_type_specifier"):
                    yield cast.start_byte, offset - 1


def parse_expression(code: bytes, deadline: Deadline, row: int = 0) -> Node:
    """The nodes are numbered from `row`, as if the code stood there."""
    root = parse(b"\n" * row + b"auto _ = (%s);" % code, deadline)
    if root.has_error or root.named_child_count != 1:
        raise syntax_error(code[:40].decode(errors="replace"))
    return field(field(root.children[0], "declarator"), "value").named_children[0]


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def excerpt(node: Node) -> str:
    spelling = " ".join(text(node)[:400].split())
    return spelling if len(spelling) <= 40 else f"{spelling[:40]}…"


def row_of(node: Node) -> int:
    return node.start_point[0]


def point_of(node: Node) -> tuple[int, int]:
    row, column = node.start_point
    return row, column


def field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise unsupported(node)
    return child


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None)


def has_word(node: Node, *words: bytes) -> bool:
    """Whether a declaration has a specifier such as `static` or `constexpr`."""
    return any(child.child_count <= 1 and child.text in words for child in node.children)


def leaves(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        current = pending.pop()
        if current.child_count:
            pending += reversed(current.children)
        else:
            yield current


def unsupported(node: Node) -> CppError:
    return not_evaluated(excerpt(node), row_of(node))


def first_fault(node: Node) -> Node | None:
    pending = [node]
    while pending:
        current = pending.pop()
        if current.has_error and not _is_braced_default(current):
            if current.is_missing or current.is_error:
                return current
            pending += reversed(current.children)
    return None


def check_syntax(node: Node) -> None:
    if fault := first_fault(node):
        if fault.is_missing:
            raise missing(f"'{fault.type}'", row_of(fault))
        culprit = _culprit(fault)
        raise syntax_error(excerpt(culprit), row_of(culprit))


def _culprit(error: Node) -> Node:
    """The node to blame. An error node can include valid code before the actual mistake."""
    while inner := next((child for child in error.children if child.has_error), None):
        error = inner
    if error.child_count and error.end_point[0] - row_of(error) > 2:
        return error.children[-1]
    return error if error.text else error.parent or error


def _is_braced_default(node: Node) -> bool:
    """The grammar wants a type before the braces of `void f(T x = {})`."""
    return (
        node.type == "compound_literal_expression"
        and node.children[0].is_missing
        and not node.children[-1].has_error
    )
