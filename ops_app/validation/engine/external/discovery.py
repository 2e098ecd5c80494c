"""Finds the golden scripts and ATK executors of a checkout by reading them. None is run here."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from dashboard.files.folders import walk
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import KIB, MIB, decode_start, read_bytes, read_text
from dashboard.names import normalise
from dashboard.phrases import say
from ops_app.validation.engine.atk_files import Argument, Call, is_atk_file, read_calls
from ops_app.validation.engine.case_files import MAX_CASE_FILE_BYTES

MAX_SCRIPT_BYTES = 4 * MIB
HEAD_BYTES = 64 * KIB
NETWORK_PACKAGES = ("socket", "urllib", "urllib3", "http", "requests", "httpx")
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


class Executor(msgspec.Struct, frozen=True):
    """What computes the goldens of an ATK file: a class in a script beside it, or torch itself."""

    file: str  # that script, or else the ATK file
    function: str  # such as torch.add
    parameters: tuple[str, ...]  # of the file's first case
    registered_as: str = ""  # the name of the class in ATK's registry
    prepares: bool = False  # the class may change its inputs before the call
    ignored: tuple[str, ...] = ()  # parameters that the torch function does not take


class ApiScript(msgspec.Struct, frozen=True):
    """The references of an aclnn API: functions for TTK's cases, and executors for ATK's."""

    op: str
    golden: Target | None = None
    prepare: Target | None = None
    executors: tuple[Executor, ...] = ()


class Declared(NamedTuple):
    role: str
    op: str
    target: Target
    frameworks: tuple[str, ...]


def find_scripts(tree: Path) -> tuple[list[Script | ApiScript], list[Problem]]:
    """Returns a script for each operator and each aclnn API, and why any files were left out."""
    declared: list[Declared] = []
    executors: dict[str, list[Executor]] = defaultdict(list)
    problems: list[Problem] = []
    files = (name for name, _entry in walk(tree, (".py", ".json")))
    # The first script of an operator is used, so experimental ones come last.
    for file in sorted(files, key=lambda name: "experimental" in name.split("/")):
        try:
            if file.endswith(".py"):
                declared += _declarations(tree / file, file)
            elif call := _first_call(tree / file, file):
                executor = _executor(tree, file, call)
                executors[call.api].append(executor)
        except InputError as error:
            problems += error.problems
    preparers = {
        _operator_and_folder(each): each.target for each in declared[::-1] if each.role == "input"
    }
    scripts: dict[str, Script | ApiScript] = {}
    for each in declared:
        if each.role == "golden" and normalise(each.op) not in scripts:
            prepare = preparers.get(_operator_and_folder(each))
            scripts[normalise(each.op)] = (
                ApiScript(each.op, each.target, prepare, tuple(executors.get(each.op, ())))
                if is_api(each.op)
                else Script(each.op, each.target, prepare, each.frameworks)
            )
    for api, found in executors.items():
        scripts.setdefault(normalise(api), ApiScript(api, executors=tuple(found)))
    return list(scripts.values()), problems


def is_api(op: str) -> bool:
    return op.startswith("aclnn")


def _first_call(path: Path, file: str) -> Call | None:
    """None unless it is an ATK file for an aclnn API."""
    with path.open("rb") as opened:
        if not is_atk_file(decode_start(opened.read(HEAD_BYTES))):
            return None
    call = read_calls(read_text(path, MAX_CASE_FILE_BYTES, file), file)[0]
    return call if is_api(call.api) else None


def _executor(tree: Path, file: str, call: Call) -> Executor:
    arguments = call.arguments
    if call.api_type == "function":
        if not call.name.startswith("torch."):
            raise InputError(say("{name} is not a function of torch", name=call.name), file)
        ignored = tuple(
            name
            for name, each in arguments.items()
            if isinstance(each, Argument) and each.dtype == "non_param"
        )
        return Executor(file, call.name, tuple(arguments), ignored=ignored)
    for path in sorted((tree / file).parent.glob("*.py")):
        script = path.relative_to(tree).as_posix()
        module = _parse(read_bytes(path, MAX_SCRIPT_BYTES, script), script)
        for node in ast.walk(module):
            if isinstance(node, ast.ClassDef) and _is_registered_as(node, call.api_type):
                methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
                prepares = "init_by_input_data" in methods
                return Executor(script, call.name, tuple(arguments), call.api_type, prepares)
    raise InputError(say("no script beside it registers {name}", name=call.api_type), file)


def _is_registered_as(node: ast.ClassDef, name: str) -> bool:
    return f"register({name!r})" in map(ast.unparse, node.decorator_list)


def _operator_and_folder(declared: Declared) -> tuple[str, Path]:
    return normalise(declared.op), Path(declared.target.file).parent


def _declarations(path: Path, file: str) -> Iterator[Declared]:
    source = read_bytes(path, MAX_SCRIPT_BYTES, file)
    if not DECLARATION.search(source):
        return
    module = _parse(source, file)
    imports = _imports(module)
    frameworks = tuple(name for name in FRAMEWORKS if name in imports)
    assignments = (node for node in module.body if isinstance(node, ast.Assign))
    variables = {ast.unparse(node.targets[0]): node.value for node in assignments}
    for role in ("golden", "input"):
        levels = _entries(variables.get(f"__{role}__"))
        for op, name in (_names(levels.get("kernel")) | _names(levels.get("aclnn"))).items():
            yield Declared(role, op, Target(file, name), frameworks)
    for op, name in _names(variables.get("__spec__")).items():
        if "." not in op:  # those are PyTorch's calls
            yield Declared("golden", op, Target(file, f"{name}.golden"), frameworks)
            yield Declared("input", op, Target(file, f"{name}.customize_inputs"), frameworks)


def _parse(source: bytes, file: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise InputError(
            say("is not Python: {cause}", cause=error), file, getattr(error, "lineno", 1)
        ) from error
    for package, line in _imports(module).items():
        if package in NETWORK_PACKAGES:
            # Some goldens ask a GPU server named in their source, and unpickle what it answers.
            raise InputError(say("uses the network, so it is left out"), file, line)
    return module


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
