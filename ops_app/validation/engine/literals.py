"""The Python literals in a case file's cells, read without running them."""

import ast
import math
import warnings

from dashboard.files.problems import InputError

MAX_DEPTH = 16
NAMES = {"inf": math.inf, "nan": math.nan, "true": True, "false": False, "none": None}


def parse_literal(text: str) -> object:
    """Also takes bare `inf` and `nan`, `float('inf')`, and a spreadsheet's `TRUE`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text.strip(), mode="eval").body, MAX_DEPTH)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        shown = text if len(text) <= 60 else f"{text[:57]}..."
        raise InputError(f"{shown} is not a Python literal") from None


def _value(node: ast.expr | None, depth: int) -> object:
    if depth < 0:
        raise InputError(f"is nested more than {MAX_DEPTH} deep")
    match node:
        case ast.Constant(value=None | int() | float() | complex() | str() as value):
            return value
        case ast.Name(id=name) if name.casefold() in NAMES:
            return NAMES[name.casefold()]
        case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=value)], keywords=[]):
            return float(str(value))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            number = _value(operand, depth - 1)
            if isinstance(number, int | float):
                return -number if isinstance(sign, ast.USub) else number
        case ast.Tuple(elts=items) | ast.List(elts=items):
            values = [_value(item, depth - 1) for item in items]
            return tuple(values) if isinstance(node, ast.Tuple) else values
        case ast.Dict(keys=keys, values=items):
            pairs = zip(keys, items, strict=True)
            return {_value(key, depth - 1): _value(item, depth - 1) for key, item in pairs}
    raise ValueError(node)
