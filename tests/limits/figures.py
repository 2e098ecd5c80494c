"""Reads numbers out of prose and out of Python source, so that the two can be compared."""

import ast
import re
from contextlib import suppress

UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
FIGURE = re.compile(r"(?<![\w.])(\d+(?:,\d{3})*)(?:\^(\d+))?(?: ([KMG]iB))?")
BOUNDING_KEYWORD = re.compile(r"max_|limit|l[et]$|days|hours|minutes|seconds|timeout|default")
ARITHMETIC = (ast.Constant, ast.BinOp, ast.Name, ast.Attribute)


def figures_in(text):
    """Such as 20,000, 16 MiB and 2^31."""
    return [
        int(digits.replace(",", "")) ** int(power or 1) * UNITS.get(unit, 1)
        for digits, power, unit in FIGURE.findall(text)
    ]


def numbers_in(tree, names):
    """The value of each piece of arithmetic in a syntax tree, and the figures in its strings."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from figures_in(node.value)
        elif isinstance(node, ARITHMETIC) and is_arithmetic(node):
            with suppress(NameError, AttributeError, TypeError):
                value = eval(compile(ast.Expression(node), "", "eval"), dict(names))
                if isinstance(value, int | float):
                    yield value


def is_arithmetic(node):
    """Numbers and names alone, so that evaluating it calls nothing and builds nothing large."""
    return all(
        isinstance(each, (*ARITHMETIC, ast.operator, ast.Load))
        and not isinstance(getattr(each, "value", None), str | bytes)
        for each in ast.walk(node)
    )


def limits_in(folder):
    """The numbers that the source gives to a CONSTANT, or to an argument such as max_length."""
    units = {unit.upper(): size for unit, size in UNITS.items()}
    for path in folder.rglob("*.py"):
        if "migrations" in path.parts:
            continue
        source = path.read_text()
        lines = source.split("\n")
        for node in filter(is_a_limit, ast.walk(ast.parse(source))):
            yield from numbers_in(node.value, units)
            # A comment may restate it in the docs' unit: 2**25  # 256 MiB of doubles
            yield from figures_in(lines[node.lineno - 1].partition("  # ")[2])


def is_a_limit(node):
    if isinstance(node, ast.keyword):
        return BOUNDING_KEYWORD.match(node.arg or "")
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper()
