"""Macro definition and expansion, by the standard's hide-set algorithm."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from cpp_eval.errors import CppError, missing, syntax_error
from cpp_eval.limits import MAX_MACRO_TOKENS
from cpp_eval.preprocessing.lexing import Token, is_name, quote, tokens, too_many_tokens
from dashboard.phrases import say

Arguments = dict[bytes, list[Token]]
_BYTES_PER_TOKEN = 16  # pasting can double one token's length, so long ones count as several
_NOTHING = Token(b"")  # an empty operand of ##


class Macro(NamedTuple):
    name: bytes
    parameters: tuple[bytes, ...] | None  # None for a macro that takes no parentheses
    variadic: bool
    body: tuple[Token, ...]


@lru_cache(maxsize=1024)  # many files include the same few headers
def parse_macro(definition: bytes) -> Macro:
    """`definition` is what follows `#define`."""
    parts = tokens(definition)
    texts = [part.text for part in parts]
    if not parts or not is_name(texts[0]):
        raise syntax_error("#define")
    if texts[1:2] != [b"("] or parts[1].spaced:
        return Macro(texts[0], None, False, tuple(parts[1:]))
    if b")" not in texts:
        raise missing("')'")
    end = texts.index(b")")
    names = [text for text in texts[2:end] if is_name(text)]
    variadic = texts[end - 1] == b"..."
    if variadic and not is_name(texts[end - 2]):
        names.append(b"__VA_ARGS__")
    return Macro(texts[0], tuple(names), variadic, tuple(parts[end + 1 :]))


class Macros:
    def __init__(self) -> None:
        self.defined: dict[bytes, Macro] = {}
        self.line = 0
        self._counter = count()
        self._spent = 0
        for definition in (b"__cplusplus 201703L", b"__linux__ 1", b"__COUNTER__", b"__LINE__"):
            self.define(definition)

    def define(self, definition: bytes) -> None:
        macro = parse_macro(definition)
        self.defined[macro.name] = macro

    def expand(self, line: list[Token], more: Iterator[bytes] | None = None) -> list[Token]:
        """A call whose arguments go on past the line takes further lines from `more`."""
        pending = line[::-1]
        done = []
        while pending:
            token = pending.pop()
            macro = self.defined.get(token.text)
            if macro is None or token.text in token.hidden:
                done.append(token)
                continue
            arguments: Arguments = {}
            hidden = token.hidden
            if macro.parameters is not None:
                if not _refill(pending, more) or pending[-1].text != b"(":
                    done.append(token)
                    continue
                arguments, closing = self._arguments(macro, pending, more)
                hidden &= closing.hidden
            pending += self._replacement(macro, arguments, hidden | {macro.name}, token)[::-1]
        return done

    def _spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > MAX_MACRO_TOKENS:
            raise too_many_tokens()

    def _arguments(
        self, macro: Macro, pending: list[Token], more: Iterator[bytes] | None
    ) -> tuple[Arguments, Token]:
        names = macro.parameters or ()
        values: list[list[Token]] = [[]]
        pending.pop()
        depth = 0
        while _refill(pending, more):
            token = pending.pop()
            depth += (token.text == b"(") - (token.text == b")")
            if depth < 0:
                break
            if token.text == b"," and not (depth or (macro.variadic and len(values) == len(names))):
                values.append([])
            else:
                values[-1].append(token)
        else:
            raise missing("')'")
        self._spend(sum(map(len, values)))
        if macro.variadic and len(values) == len(names) - 1:
            values.append([])
        if len(values) != len(names) and (names or values != [[]]):
            raise CppError(
                say(
                    "macro {name} takes {expected} arguments, not {found}",
                    name=macro.name.decode(),
                    expected=len(names),
                    found=len(values),
                )
            )
        return dict(zip(names, values, strict=False)), token

    def _replacement(
        self, macro: Macro, arguments: Arguments, hidden: frozenset[bytes], call: Token
    ) -> list[Token]:
        if macro.name == b"__COUNTER__":
            return [Token(b"%d" % next(self._counter), call.spaced)]
        if macro.name == b"__LINE__":
            return [Token(b"%d" % self.line, call.spaced)]
        result = [
            Token(text, spaced, hidden | earlier if earlier else hidden)
            for text, spaced, earlier in self._substituted(macro, arguments)
            if text
        ]
        if result:
            result[0] = result[0]._replace(spaced=call.spaced)
        return result

    def _substituted(self, macro: Macro, arguments: Arguments) -> list[Token]:
        result: list[Token] = []
        expanded: Arguments = {}
        texts = [b"", *(token.text for token in macro.body), b""]
        for before, token, after in zip(texts, macro.body, texts[2:], strict=False):
            if token.text == b"##" or (token.text == b"#" and after in arguments):
                continue
            if token.text not in arguments:
                part = [token]
            elif before == b"#":
                part = [Token(quote(_spelling(arguments[token.text])))]
            elif b"##" in (before, after):
                part = arguments[token.text] or [_NOTHING]
            else:
                if token.text not in expanded:
                    expanded[token.text] = self.expand(arguments[token.text])
                part = expanded[token.text]
            if before == b"##" and result:
                part = _pasted(result.pop(), part)
            elif part:
                part = [part[0]._replace(spaced=token.spaced), *part[1:]]
            self._spend(1 + len(part) + sum(len(piece.text) for piece in part) // _BYTES_PER_TOKEN)
            result += part
        return result


def _pasted(left: Token, right: list[Token]) -> list[Token]:
    if left.text == b",":  # GNU's `, ##__VA_ARGS__` drops the comma before nothing
        return [] if right == [_NOTHING] else [left, *right]
    return [Token(left.text + right[0].text, left.spaced), *right[1:]]


def _spelling(argument: list[Token]) -> bytes:
    return b"".join(b" " * token.spaced + token.text for token in argument).strip()


def _refill(pending: list[Token], more: Iterator[bytes] | None) -> bool:
    while not pending and more is not None and (line := next(more, None)) is not None:
        pending += tokens(line)[::-1]
    return bool(pending)
