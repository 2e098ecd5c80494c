"""Fills a form's `replace` in with what a match has bound."""

import ast
from collections.abc import Collection
from contextlib import suppress

from dashboard.dtypes import DTYPES, dtype_label
from rules_app.engine.dataflow.expressions import (
    MISFITS,
    Bindings,
    Tensor,
    UnboundError,
    UnknownError,
    evaluate,
)

LINE_WIDTH = 88
UNDECIDED = (UnknownError, UnboundError, *MISFITS)


def fill_in(statements: list[ast.stmt], bindings: Bindings, names: Collection[str]) -> str:
    """`names` are all of the pattern's, so that those which this match lacks can be left out."""
    lines = [
        f"{_variable(name, value)} = {value.spelling.format(name)}"
        for name, value in bindings.items()
        if isinstance(value, Tensor) and _variable(name, value) != name
    ]
    for statement in statements:
        with suppress(UnboundError):
            lines.append(_wrapped(_Filler(bindings, names).visit(statement)))
    return "\n".join(lines)


def dtype_code(dtype: str) -> str:
    return f"torch.{dtype_label(dtype)}"


class _Filler(ast.NodeTransformer):
    def __init__(self, bindings: Bindings, names: Collection[str]) -> None:
        self.bindings = bindings
        self.names = names

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """On a copy, as the form keeps the original, and abbreviations share their nodes."""
        fields = {
            name: value[:] if type(value) is list else value for name, value in vars(node).items()
        }
        return super().generic_visit(type(node)(**fields))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store) or node.id not in self.names:
            return node
        if node.id not in self.bindings:
            raise UnboundError
        value = self.bindings[node.id]
        if isinstance(value, Tensor):
            return ast.Name(_variable(node.id, value))
        return node if value is None else _constant(value)

    def visit_Set(self, node: ast.Set) -> ast.AST:
        """{q.shape[1]} is printed as its value, where the trace has it."""
        try:
            return _constant(evaluate(node.elts[0], self.bindings))
        except UNDECIDED:
            return self.visit(node.elts[0])  # type: ignore[no-any-return]

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        """Only the branch that applies is printed. With no shapes, that is the first."""
        branch = node.body
        try:
            branch = node.body if evaluate(node.test, self.bindings) else node.orelse
        except UNDECIDED:
            if not any(isinstance(each, ast.Attribute) for each in ast.walk(node.test)):
                return self.generic_visit(node)  # it turns on an argument that the user knows
        return self.visit(branch)  # type: ignore[no-any-return]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Name() as tensor, "to"), [dtype]):
                with suppress(*UNDECIDED):
                    if evaluate(tensor, self.bindings).dtype == evaluate(dtype, self.bindings):
                        return self.visit(tensor)  # type: ignore[no-any-return]
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        match self.generic_visit(node):
            case ast.BinOp(left, ast.Mult() | ast.Div(), ast.Constant(1)):
                return left
            case filled:
                return filled

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        with suppress(UnboundError):
            return self.generic_visit(node)
        return None


def _variable(name: str, tensor: Tensor) -> str:
    """A view that the program does not hold gets a name of its own."""
    return name if tensor.spelling.format(name) == name else f"{name}_"


def _constant(value: object) -> ast.expr:
    if isinstance(value, str) and value in DTYPES:
        return ast.Name(dtype_code(value))
    if isinstance(value, float):
        value = float(f"{value:.12g}")  # hides the rounding of a division that was folded
    return ast.Constant(value)  # type: ignore[arg-type]


def _wrapped(statement: ast.stmt) -> str:
    """A long call gets a line for each keyword argument."""
    text = ast.unparse(statement)
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    if len(text) <= LINE_WIDTH or not calls:
        return text
    call = max(calls, key=lambda each: len(each.args) + len(each.keywords))
    positional, keywords = ([*map(ast.unparse, nodes)] for nodes in (call.args, call.keywords))
    if positional and len(joined := ", ".join(positional)) <= LINE_WIDTH:
        positional = [joined]
    lines = "".join(f"    {argument},\n" for argument in (*positional, *keywords))
    return text.replace(ast.unparse(call), f"{ast.unparse(call.func)}(\n{lines})", 1)
