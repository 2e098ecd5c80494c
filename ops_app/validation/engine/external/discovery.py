"""Finds the golden scripts of a checkout by reading them. None is run here."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from dashboard.files.folders import walk
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, read_bytes
from dashboard.names import normalise
from dashboard.phrases import say

MAX_SCRIPT_BYTES = 4 * MIB
FRAMEWORKS = ("torch", "tensorflow")
DECLARATION = re.compile(rb"^__(golden|spec|input)__\b", re.MULTILINE)


class Target(msgspec.Struct, frozen=True):
    file: str  # relative to the checkout
    name: str  # a function, or "Class.method"


class Script(msgspec.Struct, frozen=True):
    op: str
    golden: Target
    prepare: Target | None = None  # makes random inputs valid
    frameworks: tuple[str, ...] = ()  # which of FRAMEWORKS it imports


class Declared(NamedTuple):
    role: str
    op: str
    target: Target
    frameworks: tuple[str, ...]


def find_scripts(tree: Path) -> tuple[list[Script], list[Problem]]:
    """Returns a script for each operator, and why any files were left out."""
    declared: list[Declared] = []
    problems: list[Problem] = []
    files = (name for name, _entry in walk(tree, (".py",)))
    # The first script of an operator is used, so experimental ones come last.
    for file in sorted(files, key=lambda name: "experimental" in name.split("/")):
        try:
            declared += _declarations(tree / file, file)
        except InputError as error:
            problems += error.problems
    preparers = {
        _operator_and_folder(each): each.target for each in declared[::-1] if each.role == "input"
    }
    scripts: dict[str, Script] = {}
    for each in declared:
        if each.role == "golden":
            script = Script(
                each.op, each.target, preparers.get(_operator_and_folder(each)), each.frameworks
            )
            scripts.setdefault(normalise(each.op), script)
    return list(scripts.values()), problems


def _operator_and_folder(declared: Declared) -> tuple[str, Path]:
    return normalise(declared.op), Path(declared.target.file).parent


def _declarations(path: Path, file: str) -> Iterator[Declared]:
    source = read_bytes(path, MAX_SCRIPT_BYTES, file)
    if not DECLARATION.search(source):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise InputError(
            say("is not Python: {cause}", cause=error), file, getattr(error, "lineno", 1)
        ) from error
    imports = _imports(module)
    if "socket" in imports:
        # Some goldens ask a GPU server named in their source, and unpickle what it answers.
        raise InputError(say("uses the network, so it is left out"), file, imports["socket"])
    frameworks = tuple(name for name in FRAMEWORKS if name in imports)
    assignments = (node for node in module.body if isinstance(node, ast.Assign))
    variables = {ast.unparse(node.targets[0]): node.value for node in assignments}
    for role in ("golden", "input"):
        for op, name in _names(_entries(variables.get(f"__{role}__")).get("kernel")).items():
            yield Declared(role, op, Target(file, name), frameworks)
    for op, name in _names(variables.get("__spec__")).items():
        if "." not in op and not op.startswith("aclnn"):  # those are APIs, not kernels
            yield Declared("golden", op, Target(file, f"{name}.golden"), frameworks)
            yield Declared("input", op, Target(file, f"{name}.customize_inputs"), frameworks)


def _imports(module: ast.Module) -> dict[str, int]:
    """Each package that it imports anywhere, with a line that does."""
    lines: dict[str, int] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            lines |= {each.name.partition(".")[0]: node.lineno for each in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            lines[node.module.partition(".")[0]] = node.lineno
    return lines


def _entries(node: ast.expr | None) -> dict[str, ast.expr]:
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def _names(node: ast.expr | None) -> dict[str, str]:
    """Reads a dict literal that maps operators to functions or classes, quoted or bare."""
    return {op: ast.unparse(value).strip("'") for op, value in _entries(node).items()}
