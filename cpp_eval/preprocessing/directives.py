"""Follows #include, #define and #if, and expands macros, keeping each line on a row of its own."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cpp_eval.errors import BudgetError, CppError, missing, not_evaluated, syntax_error
from cpp_eval.limits import MAX_INCLUDE_DEPTH, MAX_UNIT_BYTES, MAX_UNIT_LINES, Deadline
from cpp_eval.preprocessing.lexing import Token, is_name, tokens, words
from cpp_eval.preprocessing.macros import Macros
from cpp_eval.preprocessing.sources import Source, SourceTree
from cpp_eval.preprocessing.unit import Place, Stretch, Unit
from dashboard.files.text import format_size
from dashboard.phrases import say

_CONDITIONALS = (b"if", b"ifdef", b"ifndef", b"elif", b"else", b"endif")
_OPERATOR_WORDS = (b"true", b"false", b"and", b"or", b"not")


@dataclass
class Conditional:
    row: int
    active: bool
    settled: bool  # no later branch can be taken


class Preprocessor:
    def __init__(
        self,
        unit: Unit,
        tree: SourceTree | None,
        provided: tuple[str, ...],
        is_true: Callable[[bytes], bool],
        deadline: Deadline,
    ) -> None:
        """Headers whose names start with one of `provided` are the library's, and are not read."""
        self.unit = unit
        self.tree = tree
        self.provided = provided
        self.is_true = is_true
        self.deadline = deadline
        self.macros = Macros()
        self.once: set[Path] = set()
        self.include_lines: list[int] = []
        self.size = 0

    def read(self, source: Source) -> None:
        self._grow(sum(map(len, source.lines)))
        if len(self.unit.rows) + len(source.lines) > MAX_UNIT_LINES:
            raise BudgetError(
                say("has more than {limit:,} lines, with its headers", limit=MAX_UNIT_LINES)
            )
        rows, no_macro = self.unit.rows, self.macros.defined.keys().isdisjoint
        self._resume(source, 1)
        pending = deque(source.lines)
        conditionals: list[Conditional] = []
        while pending:
            line = pending.popleft()
            active = not conditionals or conditionals[-1].active
            if active and not line.startswith(b"#") and no_macro(words(line)):
                rows.append(line)
                continue
            row = len(rows)
            rows.append(b"")
            self.macros.line = len(source.lines) - len(pending)
            try:
                self.deadline.check()
                if line.startswith(b"#"):
                    self._directive(line[1:].lstrip(), source, pending, conditionals)
                elif active:
                    more = self._continuation(source, pending, conditionals)
                    rows[row] = self._expanded(tokens(line), more)
            except CppError as error:
                error.rows.append(row)
                raise
        if conditionals:
            raise missing("#endif", conditionals[-1].row)

    def start_from(self, other: "Preprocessor") -> None:
        """Starts with the macros and text of `other`, without modifying it."""
        self.macros.defined |= other.macros.defined
        self.unit.rows += other.unit.rows
        self.unit.stretches += other.unit.stretches

    def _resume(self, source: Source, line: int) -> None:
        included_at = self.include_lines[0] if self.include_lines else None
        stretch = Stretch(len(self.unit.rows), Place(source.name, line), included_at)
        self.unit.stretches.append(stretch)

    def _grow(self, size: int) -> None:
        self.size += size
        if self.size > MAX_UNIT_BYTES:
            raise BudgetError(
                say(
                    "is over {limit} with its headers and macros", limit=format_size(MAX_UNIT_BYTES)
                )
            )

    def _continuation(
        self, source: Source, pending: deque[bytes], conditionals: list[Conditional]
    ) -> Iterator[bytes]:
        """The lines over which the arguments of a macro may go on."""
        while pending and (pending[0][:1] != b"#" or _first_word(pending[0]) in _CONDITIONALS):
            self.unit.rows.append(b"")
            line = pending.popleft()
            if line.startswith(b"#"):
                self._directive(line[1:].lstrip(), source, pending, conditionals)
            elif not conditionals or conditionals[-1].active:
                yield line

    def _expanded(self, line: list[Token], more: Iterator[bytes] | None = None) -> bytes:
        text = b"".join(
            token.text if token.text in b"[]" and not token.spaced else b" " + token.text
            for token in self.macros.expand(line, more)
        ).lstrip()  # spaces keep tokens apart, but `[[` must stay whole
        self._grow(len(text))
        return text

    def _directive(
        self, text: bytes, source: Source, pending: deque[bytes], conditionals: list[Conditional]
    ) -> None:
        name = _first_word(text)
        rest = text[len(name) :].strip()
        if name in _CONDITIONALS:
            is_guard = name == b"ifndef" and _next_words(pending) == [b"define", rest]
            self._branch(name, rest, conditionals, is_guard)
            if name == b"ifndef" and _next_words(pending)[:2] == [b"define", rest]:
                self.unit.build_flags.pop(rest.decode(errors="replace"), None)  # it has a default
        elif conditionals and not conditionals[-1].active:
            return
        elif name == b"define":
            self.define(rest)
        elif name == b"undef":
            self.macros.defined.pop(rest, None)
        elif name == b"include":
            self._include(rest, source)
        elif name == b"pragma" and rest == b"once":
            self.once.add(source.path)
        elif name == b"error":
            raise CppError(f"#error {rest.decode(errors='replace')}")
        elif name not in (b"", b"pragma", b"warning", b"line") or b"push_macro" in rest:
            raise not_evaluated(f"#{text.decode(errors='replace')[:40]}")

    def _branch(
        self, name: bytes, rest: bytes, conditionals: list[Conditional], is_guard: bool
    ) -> None:
        if name.startswith(b"if"):
            skipped = bool(conditionals) and not conditionals[-1].active
            conditionals.append(Conditional(len(self.unit.rows) - 1, False, skipped))
        elif not conditionals:
            raise syntax_error(f"#{name.decode()}")
        current = conditionals[-1]
        if name == b"endif":
            conditionals.pop()
        elif current.settled:
            current.active = False
        elif is_guard:
            current.active = current.settled = rest not in self.macros.defined
        else:
            prefix = {b"ifdef": b"defined ", b"ifndef": b"!defined "}.get(name, b"")
            current.active = current.settled = name == b"else" or self._holds(prefix + rest)

    def _holds(self, condition: bytes) -> bool:
        line: list[Token] = []
        parts = iter(tokens(condition))
        for token in parts:
            if token.text == b"defined":
                operand = next(parts, token)
                if operand.text == b"(":
                    operand, _ = next(parts, token), next(parts, token)
                token = Token(b"1" if self._is_defined(operand.text) else b"0")
            line.append(token)
        texts = [self._operand(token.text) for token in self.macros.expand(line)]
        return self.is_true(b" ".join(texts))

    def _operand(self, text: bytes) -> bytes:
        """In a condition, every number has 64 bits and every name left over is 0."""
        if is_name(text) and text not in _OPERATOR_WORDS:
            self._is_defined(text)
            return b"0LL"
        return text + b"LL" if text[:1].isdigit() and b"l" not in text.lower() else text

    def _is_defined(self, name: bytes) -> bool:
        if name in self.macros.defined:
            return True
        flag = name.decode(errors="replace")
        if self.unit.missing_headers:
            raise CppError(say("cannot tell whether a missing header defines {flag}", flag=flag))
        self.unit.build_flags.setdefault(flag, next(iter(self.include_lines), self.macros.line))
        return False

    def _include(self, operand: bytes, source: Source) -> None:
        if not operand.startswith((b'"', b"<")):
            operand = self._expanded(tokens(operand)).replace(b" ", b"")
        if len(operand) < 3 or operand[:1] + operand[-1:] not in (b'""', b"<>"):
            raise syntax_error("#include")
        name = operand[1:-1].decode(errors="replace").replace("\\", "/")
        is_standard = operand.startswith(b"<") and "." not in name and "/" not in name
        if not is_standard and not (name.startswith(self.provided) and ".." not in name):
            self.read_header(name, operand.startswith(b'"') or "/" in name, source)

    def define(self, definition: bytes) -> None:
        self.macros.define(definition)

    def read_header(self, name: str, is_local: bool, source: Source) -> None:
        """`is_local` is false for what looks like a system header, such as <stdint.h>."""
        header = self.tree.find_header(name, source, self.unit.sources) if self.tree else None
        if header is None:
            if is_local:
                self.unit.missing_headers.append(name)
        elif header.path not in self.once:
            if len(self.include_lines) >= MAX_INCLUDE_DEPTH:
                raise BudgetError(
                    say(
                        "includes nest more than {limit} deep: is {name} in a cycle?",
                        limit=MAX_INCLUDE_DEPTH,
                        name=name,
                    )
                )
            self.include_lines.append(self.macros.line)
            self.read(header)
            self._resume(source, self.include_lines.pop() + 1)


def _first_word(text: bytes) -> bytes:
    return next(iter(words(text)), b"")


def _next_words(pending: deque[bytes]) -> list[bytes]:
    return words(next(filter(None, pending), b""))
