"""Parses a form's `match` into terms, and adds the usual spellings of each function."""

import ast
import math
from collections.abc import Collection

from msgspec.structs import replace

from dashboard.phrases import say
from rules_app.engine.dataflow import terms
from rules_app.engine.dataflow.syntax import (
    RuleError,
    names_in,
    parse_expression,
    parse_statements,
    unsupported,
)
from rules_app.engine.dataflow.terms import Apply, Capture, Literal, Named, Product, Term

MAX_TERMS = 50_000  # with every name and spelling written out
MAX_STATEMENTS = 20
ANYTHING = "_"
PRIVATE = "#"  # starts a name that no rule can write

POWERS = {"sqrt": 0.5, "rsqrt": -0.5, "square": 2.0, "reciprocal": -1.0}
CONSTANTS = {"pi": math.pi, "inf": math.inf}
MODULES = ("torch", "F", "torch_npu")

# What programs write in place of a function of x. The value is the function's second argument,
# where the spelling fixes it; otherwise that argument is `axis`.
SPELLINGS: dict[str, dict[str, str | None]] = {
    "sigmoid": {"1 / (1 + exp(-x))": None},
    "silu": {"x * sigmoid(x)": None},
    "gelu": {
        "0.5 * x * (1 + erf(x / sqrt(2)))": "none",
        "x * (0.5 + 0.5 * erf(x / sqrt(2)))": "none",
        "0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3)))": "tanh",
        "0.5 * x * (1 + tanh(sqrt(2 / pi) * x * (1 + 0.044715 * x * x)))": "tanh",
    },
    "softmax": {
        "exp(x) / sum(exp(x), axis)": None,
        "exp(log_softmax(x, axis))": None,
    },
}


def parse_pattern(text: str, numbers: Collection[str], kept: Collection[str]) -> Named:
    """The last assignment, with the earlier ones written into it. Those in `kept` stay named."""
    statements = parse_statements(text)
    if not 0 < len(statements) <= MAX_STATEMENTS:
        raise RuleError(say("must have 1 to {limit} assignments", limit=MAX_STATEMENTS))
    scope: dict[str, Term] = {name: Product(number=(name, 1.0)) for name in numbers}
    seen = set(numbers)
    for statement in statements:
        try:
            steps = _assignment(statement, scope)
        except RuleError as error:
            raise RuleError(error.phrase, max(error.line, statement.lineno)) from error
        except (ArithmeticError, ValueError) as error:
            raise unsupported(statement) from error
        seen.update(names_in(statement.value))  # type: ignore[attr-defined]
        for step in steps:
            if step.name in seen - {ANYTHING}:
                message = say("{name} already stands for something", name=step.name)
                raise RuleError(message, statement.lineno)
            if step.size > MAX_TERMS:
                message = say("has more than {limit:,} terms when written out", limit=MAX_TERMS)
                raise RuleError(message, statement.lineno)
            if step.name != ANYTHING:
                seen.add(step.name)
                scope[step.name] = step if step.name in kept else step.term
    return steps[0]


def _assignment(statement: ast.stmt, scope: dict[str, Term]) -> list[Named]:
    match statement:
        case ast.Assign([ast.Name(name)], value):
            return [Named(name, _term(value, scope))]
        case ast.Assign([ast.Tuple(targets)], value) if targets:
            call = _term(value, scope)
            names = [target.id for target in targets if isinstance(target, ast.Name)]
            if isinstance(call, Apply) and len(names) == len(targets):
                return [Named(name, replace(call, output=at)) for at, name in enumerate(names)]
    raise RuleError(say("each line must be an assignment, such as y = silu(a) * b"))


def _term(node: ast.expr, scope: dict[str, Term]) -> Term:
    match node:
        case ast.Constant(int() | float() | str() | None as value):
            return Literal(value)
        case ast.Name(name):
            return Literal(CONSTANTS[name]) if name in CONSTANTS else scope.get(name, Capture(name))
        case ast.UnaryOp(ast.USub(), operand):
            return terms.multiply(Literal(-1), _term(operand, scope))
        case ast.BinOp():
            return _arithmetic(node, _term(node.left, scope), _term(node.right, scope))
        case ast.BoolOp(ast.Or(), options):
            return terms.either(*(_term(option, scope) for option in options))
        case ast.Attribute(value, "mT"):
            return Apply("mT", (_term(value, scope),))
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name, arguments, scope)
        case ast.Call(ast.Attribute(ast.Name(module), name), arguments, []) if module in MODULES:
            return _call(name, arguments, scope)
        case ast.Call(ast.Attribute(receiver, name), arguments, []):
            return _call(name, [receiver, *arguments], scope)
        case ast.Call(keywords=[_, *_]):
            raise RuleError(say("give arguments by position, not by name"), node.lineno)
    raise unsupported(node)


def _arithmetic(node: ast.BinOp, left: Term, right: Term) -> Term:
    match node.op, right:
        case ast.Add(), _:
            return terms.add(left, right)
        case ast.Sub(), _:
            return terms.add(left, terms.multiply(Literal(-1), right))
        case ast.Mult(), _:
            return terms.multiply(left, right)
        case ast.Div(), _:
            return terms.multiply(left, terms.power(right, -1))
        case ast.MatMult(), _:
            return Apply("matmul", (left, right))
        case ast.Pow(), Literal(int() | float() as exponent):
            return terms.power(left, exponent)
    raise unsupported(node)


def _call(name: str, nodes: list[ast.expr], scope: dict[str, Term]) -> Term:
    listed = (each for node in nodes for each in getattr(node, "elts", [node]))
    arguments = tuple(_argument(_term(node, scope)) for node in listed)
    match name, arguments:
        case _, (base,) if name in POWERS:
            return terms.power(base, POWERS[name])
        case "pow", (base, Literal(int() | float() as exponent)):
            return terms.power(base, exponent)
        case "gelu", (x,):
            arguments = (x, Literal("none"))
        case _, ():
            raise RuleError(say("{name} needs an argument", name=name))
    x, second, *_ = *arguments, Capture(ANYTHING)
    if not isinstance(x, Capture | Named):  # a spelling repeats it, and means one tensor
        x = Named(f"{PRIVATE}{nodes[0].lineno}:{nodes[0].col_offset}", x)
    spellings = []
    for text, implied in SPELLINGS.get(name, {}).items():
        term = _term(parse_expression(text), {"x": x, "axis": second})
        spellings.append(
            terms.multiply(term, Product(implied=((second, implied),))) if implied else term
        )
    return terms.either(Apply(name, arguments), *spellings)


def _argument(term: Term) -> Term:
    """A number that stands alone is captured as any other argument is."""
    match term:
        case Product((), 1.0, (name, 1.0)):
            return Capture(name)
        case terms.Either(options):
            return terms.either(*map(_argument, options))
    return term
