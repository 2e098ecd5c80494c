"""The Python literals in a case file's cells, read without running them."""

import ast
import math
import warnings
from functools import partial

from dashboard.files.problems import InputError
from dashboard.phrases import say

MAX_DEPTH = 16
NAMES = {"inf": math.inf, "nan": math.nan, "true": True, "false": False, "none": None}


def parse_literal(text: str, *, bare_words: bool = False) -> object:
    """Also takes bare `inf` and `nan`, `float('inf')`, and a spreadsheet's `TRUE`.

    With `bare_words`, any other name is a string that lacks its quotes, as in `(int8, torch.half)`.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text.strip(), mode="eval").body, MAX_DEPTH, bare_words)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        shown = text if len(text) <= 60 else f"{text[:57]}..."
        raise InputError(say("{text} is not a Python literal", text=shown)) from None


def _value(node: ast.expr | None, depth: int, bare_words: bool) -> object:
    if depth < 0:
        raise InputError(say("is nested more than {limit} deep", limit=MAX_DEPTH))
    inner = partial(_value, depth=depth - 1, bare_words=bare_words)
    match node:
        case ast.Constant(value=None | int() | float() | complex() | str() as value):
            return value
        case ast.Name(id=name) if name.casefold() in NAMES:
            return NAMES[name.casefold()]
        case ast.Name() | ast.Attribute(value=ast.Name()) if bare_words:
            return ast.unparse(node)
        case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=value)], keywords=[]):
            return float(str(value))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            number = inner(operand)
            if isinstance(number, int | float):
                return -number if isinstance(sign, ast.USub) else number
        case ast.Tuple(elts=items) | ast.List(elts=items):
            values = list(map(inner, items))
            return tuple(values) if isinstance(node, ast.Tuple) else values
        case ast.Dict(keys=keys, values=items):
            pairs = zip(keys, items, strict=True)
            return {inner(key): inner(item) for key, item in pairs}
    raise ValueError(node)
