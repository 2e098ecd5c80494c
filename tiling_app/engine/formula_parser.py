"""Formulas and constraints as people type them. Nothing here is executed."""

import math
import re
import struct
from collections.abc import Callable
from functools import partial
from itertools import starmap

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from tiling_app.engine import expressions
from tiling_app.engine.expressions import Expr, Op, apply, number, symbol
from tiling_app.engine.model import MAX_NODES, NAME, AtMost, Constraint, Divides

MAX_NESTING = 100
MAX_TOKENS = 4 * MAX_NODES
NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?")
TOKEN = re.compile(rf"{NUMBER.pattern}|{NAME.pattern}|\*\*|//|[<>=!]=|\S")

COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(6)
INFIX: dict[str, tuple[int, Callable[[Expr, Expr], Expr]]] = {
    "<": (COMPARISON, partial(apply, Op.LESS)),
    "<=": (COMPARISON, partial(apply, Op.AT_MOST)),
    ">": (COMPARISON, lambda a, b: apply(Op.LESS, b, a)),
    ">=": (COMPARISON, lambda a, b: apply(Op.AT_MOST, b, a)),
    "==": (COMPARISON, partial(apply, Op.EQUAL)),
    "!=": (COMPARISON, partial(apply, Op.UNEQUAL)),
    "+": (SUM, Expr.__add__),
    "-": (SUM, Expr.__sub__),
    "*": (PRODUCT, Expr.__mul__),
    "×": (PRODUCT, Expr.__mul__),
    "/": (PRODUCT, Expr.__truediv__),
    "//": (PRODUCT, lambda a, b: expressions.floor(a / b)),
    "%": (PRODUCT, Expr.__mod__),
    "^": (POWER, Expr.__pow__),
    "**": (POWER, Expr.__pow__),
}
# The fewest and the most arguments, and the builder.
FUNCTIONS: dict[str, tuple[int, float, Callable[..., Expr]]] = {
    "abs": (1, 1, abs),
    "align": (2, 2, expressions.align_up),
    "ceil": (1, 1, expressions.ceil),
    "ceildiv": (2, 2, lambda a, b: expressions.ceil(a / b)),
    "floor": (1, 1, expressions.floor),
    "if": (3, 3, expressions.choose),
    "log": (1, 2, expressions.log),
    "max": (2, math.inf, expressions.maximum),
    "min": (2, math.inf, expressions.minimum),
    "mod": (2, 2, Expr.__mod__),
    "pow": (2, 2, Expr.__pow__),
    "sqrt": (1, 1, lambda a: apply(Op.POWER, a, 0.5)),
}


def to_float32(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def parse_formula(text: str) -> Expr:
    parser = _Parser(text)
    formula = parser.formula()
    parser.expect("")
    return formula


def parse_constraints(text: str) -> list[Constraint]:
    """`a <= b`, `a >= b`, `a == b` or `a divides b`, or a chain such as `a <= b <= c`."""
    parser = _Parser(text)
    constraints: list[Constraint] = []
    left = parser.formula(SUM)
    while (relation := parser.take()) or not constraints:
        if relation not in ("<=", ">=", "==", "divides"):
            cause = say("expected <=, >=, == or divides, but found {token}", token=_shown(relation))
            raise InputError(cause)
        right = parser.formula(SUM)
        if relation == "divides":
            constraints.append(Divides(left, right))
        elif relation == "==" and left.op is Op.MOD and right is number(0):
            constraints.append(Divides(*reversed(left.args)))  # the solver is faster on this form
        else:
            sides = {"<=": [(left, right)], ">=": [(right, left)]}
            constraints += starmap(AtMost, sides.get(relation, [(left, right), (right, left)]))
        left = right
    return constraints


def _shown(token: str) -> Message:
    return repr(token[:40]) if token else say("the end")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = TOKEN.findall(text)[::-1]
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(
                say("the formula is over the limit of {limit:,} tokens", limit=MAX_TOKENS)
            )

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop() if self.tokens else ""

    def expect(self, expected: str) -> None:
        if (token := self.take()) != expected:
            wanted = repr(expected) if expected else say("an operator")
            raise InputError(
                say("expected {wanted}, but found {token}", wanted=wanted, token=_shown(token))
            )

    def formula(self, loosest: int = COMPARISON, depth: int = 0) -> Expr:
        if depth > MAX_NESTING:
            raise InputError(
                say("the formula is nested over the limit of {limit} levels", limit=MAX_NESTING)
            )
        left = self.operand(depth + 1)
        while self.peek() in INFIX and INFIX[self.peek()][0] >= loosest:
            precedence, build = INFIX[self.take()]
            left = build(left, self.formula(min(precedence + 1, POWER), depth + 1))
            if precedence == COMPARISON and self.peek() in INFIX:
                raise InputError(say("in a formula, write a < b < c as (a < b) * (b < c)"))
        return left

    def operand(self, depth: int) -> Expr:
        token = self.take()
        if token in ("-", "+"):
            signed = self.formula(SIGN, depth)
            return -signed if token == "-" else signed
        if token == "(":
            inner = self.formula(COMPARISON, depth)
            self.expect(")")
            return inner
        if NUMBER.fullmatch(token):
            return number(to_float32(float(token[:-1])) if token[-1] in "fF" else float(token))
        if NAME.fullmatch(token):
            return self.call(token, depth) if self.peek() == "(" else symbol(token)
        raise InputError(
            say("expected a number, a name or '(', but found {token}", token=_shown(token))
        )

    def call(self, name: str, depth: int) -> Expr:
        if name.lower() not in FUNCTIONS:
            raise InputError(
                say(
                    "{name} is not a function; there are {functions}",
                    name=_shown(name),
                    functions=", ".join(FUNCTIONS),
                )
            )
        fewest, most, build = FUNCTIONS[name.lower()]
        args: list[Expr] = []
        while self.peek() == ("," if args else "("):
            self.take()
            args.append(self.formula(COMPARISON, depth))
        self.expect(")")
        if not fewest <= len(args) <= most:
            raise InputError(
                say(
                    "{name} is given the wrong number of arguments: {count}",
                    name=name,
                    count=len(args),
                )
            )
        return build(*args)
