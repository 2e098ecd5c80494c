"""Evaluates a form's conditions on what a match has bound."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from dashboard.dtypes import find_dtype
from dashboard.phrases import say
from rules_app.engine.dataflow.syntax import RuleError, unsupported

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: +a * +b,  # the signs refuse a tuple or a text, which could grow huge
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: lambda a, b: +a % b,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "prod": lambda sizes: math.prod(+size for size in sizes),
    "min": min,
    "max": max,
    "abs": abs,
}
HAS = "has"  # has(bias): whether the alternative that matched binds that name
ATTRIBUTES = ("shape", "ndim", "dtype", "requires_grad")
STRUCTURE = (ast.Tuple, ast.Subscript, ast.Slice, ast.IfExp, ast.BoolOp, ast.Compare)


class Tensor(NamedTuple):
    """What is known of a captured tensor."""

    shape: tuple[int, ...] | None
    dtype: str | None
    requires_grad: bool | None = None
    spelling: str = "{}"  # how to get it from the program's tensor, such as "{}.mT"

    @property
    def ndim(self) -> int | None:
        return None if self.shape is None else len(self.shape)


Bindings = Mapping[str, object]  # a Tensor, an argument, or None for one that was not recorded


class UnknownError(Exception):
    """The trace does not record a value that the expression needs."""


class UnboundError(Exception):
    """The expression names something of an alternative that did not match."""


# What an expression raises on tensors that it was not written for, as shape[3] does on a matrix.
MISFITS = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


def check_expression(root: ast.expr, names: Collection[str]) -> None:
    """Refuses what `evaluate` cannot evaluate."""
    match root:
        case ast.Name(name) if name not in names and not find_dtype(name):
            raise RuleError(say("{name} is not a name of the match", name=name), root.lineno)
        case ast.Name() | ast.Constant(int() | float() | str()):
            return
        case ast.Call(ast.Name(name), [ast.Name() as named], []) if name == HAS:
            children: list[ast.AST] = [named]
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            children = [*arguments]
        case ast.Attribute(value, attribute) if attribute in ATTRIBUTES:
            children = [value]
        case _ if isinstance(root, (*STRUCTURE, ast.BinOp, ast.UnaryOp)):
            children = list(ast.iter_child_nodes(root))
        case _:
            raise unsupported(root)
    for child in children:
        if isinstance(child, ast.expr):
            check_expression(child, names)
        elif not isinstance(child, (ast.Load, ast.boolop, *OPERATORS)):
            raise unsupported(root)


def evaluate(root: ast.expr, bindings: Bindings) -> Any:  # noqa: C901 (one case for each syntax)
    def value(node: ast.expr) -> Any:
        return evaluate(node, bindings)

    match root:
        case ast.Constant(constant):
            return constant
        case ast.Name(name) if name in bindings:
            return _known(bindings[name])
        case ast.Name(name) if dtype := find_dtype(name):
            return dtype
        case ast.Attribute(tensor, attribute) if attribute in ATTRIBUTES:
            return _known(getattr(value(tensor), attribute))
        case ast.Subscript(sequence, index):
            return value(sequence)[value(index)]
        case ast.Slice(lower, upper, step):
            return slice(*(bound and value(bound) for bound in (lower, upper, step)))
        case ast.Compare(left, comparisons, rights):
            values = [value(each) for each in (left, *rights)]
            pairs = zip(comparisons, values, values[1:], strict=False)
            return all(OPERATORS[type(comparison)](a, b) for comparison, a, b in pairs)
        case ast.Tuple(items):
            return tuple(map(value, items))
        case ast.BoolOp(kind, operands):
            return (all if isinstance(kind, ast.And) else any)(map(value, operands))
        case ast.IfExp(test, body, otherwise):
            return value(body if value(test) else otherwise)
        case ast.BinOp(left, kind, right):
            return OPERATORS[type(kind)](value(left), value(right))
        case ast.UnaryOp(kind, operand):
            return OPERATORS[type(kind)](value(operand))
        case ast.Call(ast.Name(name), [ast.Name(named)]) if name == HAS:
            return named in bindings
        case ast.Call(ast.Name(name), arguments) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(value, arguments))
    raise UnboundError


def _known(value: object) -> object:
    if value is None:
        raise UnknownError
    return value
