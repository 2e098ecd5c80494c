"""Rules are written in Python's syntax, so Python's parser reads them."""

import ast

from dashboard.phrases import Phrase, say

MAX_CHARACTERS = 4000
MAX_DEPTH = 40


class RuleError(Exception):
    def __init__(self, phrase: Phrase, line: int = 1, field: str = "") -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.line = line  # within the field's text
        self.field = field


def parse_statements(text: str) -> list[ast.stmt]:
    if len(text) > MAX_CHARACTERS:
        raise RuleError(say("is longer than {limit:,} characters", limit=MAX_CHARACTERS))
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        cause = say("cannot be read: {cause}", cause=error.msg)
        raise RuleError(cause, error.lineno or 1) from error
    except (RecursionError, MemoryError) as error:
        raise too_deep() from error
    check_depth(module)
    return module.body


def parse_expression(text: str) -> ast.expr:
    match parse_statements(text):
        case [ast.Expr(value)]:
            return value
    raise RuleError(say("“{text}” is not one expression", text=text))


def check_depth(root: ast.AST) -> None:
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep()


def too_deep() -> RuleError:
    return RuleError(say("is nested more than {limit} deep", limit=MAX_DEPTH))


def unsupported(node: ast.expr | ast.stmt) -> RuleError:
    return RuleError(say("“{text}” cannot be used here", text=ast.unparse(node)), node.lineno)


def names_in(node: ast.AST) -> list[str]:
    """In the order in which they are written."""
    if isinstance(node, ast.Name):
        return [node.id]
    return [name for child in ast.iter_child_nodes(node) for name in names_in(child)]


def assigned_names(statements: list[ast.stmt]) -> list[str]:
    assignments = (each for each in statements if isinstance(each, ast.Assign))
    return [name for each in assignments for target in each.targets for name in names_in(target)]
