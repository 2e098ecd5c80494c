"""Finds the C++ functions of a checkout by name. A file is parsed when it is first needed."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.limits import Deadline
from cpp_eval.syntax import parse, text
from dashboard.phrases import Message
from ops_app.catalogue.engine.pytorch.schemas import Kind
from ops_app.catalogue.engine.pytorch.terms import (
    TRUE,
    Term,
    apply,
    conjunction,
    constant,
    negation,
    unknown,
)

# A line that may begin a definition. It only narrows down the files to parse.
_HEAD = re.compile(r"^ {0,4}(?:[\w:][^\n(=;]{0,300}?[ &*>:])?(\w+)\((?![^\n]*;)", re.MULTILINE)
_VERSIONS = re.compile(r"(!?)\s*VERSION_BETWEEN\(\s*V(\d+)R(\d+)\s*,\s*(?:V(\d+)R(\d+)|\w+)\s*\)")
_KINDS: dict[str, Kind] = {
    r"TensorList|(List|ArrayRef|[vV]ector)<.*Tensor\b": "tensors",
    r"Dimname": "dimname",
    r"ArrayRef|[vV]ector<|array<": "list",
    r"ScalarType|TensorOptions|aclDataType|TypeMeta": "dtype",
    r"Tensor(Wrapper)?\b": "tensor",
    r"Scalar\b": "scalar",
    r"\b(u?int\w*|SymInt|double|float|bool|long|size_t|Layout|MemoryFormat)\b": "number",
}
_KIND_PATTERNS = [(re.compile(pattern), kind) for pattern, kind in _KINDS.items()]
CONDITIONAL = ("preproc_if", "preproc_ifdef", "preproc_elif", "preproc_else")
Complain = Callable[[Message, str, int | None], None]  # a cause, its file and its line


class CppParameter(NamedTuple):
    name: str
    kind: Kind
    is_written: bool  # a reference that is not const
    default: Node | None


class Function(NamedTuple):
    name: str
    owner: str  # the class in `Class::name`
    file: str
    parameters: tuple[CppParameter, ...]
    body: Node
    guard: Term  # the #if around it


class SourceFile(NamedTuple):
    functions: dict[str, list[Function]]
    constants: dict[str, Node]


class Functions:
    def __init__(self, texts: dict[str, str], complain: Complain) -> None:
        self._complain = complain
        self._texts = texts
        self._parsed: dict[str, SourceFile] = {}
        self._files: dict[str, list[str]] = {}
        for file, source in texts.items():
            for name in set(_HEAD.findall(source)):
                self._files.setdefault(name, []).append(file)

    def named(self, name: str, within: re.Pattern[str]) -> list[Function]:
        files = filter(within.match, self._files.get(name, ()))
        return [each for file in files for each in self.file(file).functions.get(name, ())]

    def file(self, file: str) -> SourceFile:
        if file not in self._parsed:
            self._parsed[file] = parse_file(self._texts.get(file, ""), file, self._complain)
        return self._parsed[file]


def parse_file(source: str, file: str, complain: Complain) -> SourceFile:
    """A file that is past the parser's limits defines nothing."""
    found = SourceFile({}, {})
    try:
        root = parse(source.encode(), Deadline())
    except CppError as error:
        complain(error.phrase, file, error.rows[0] + 1 if error.rows else None)
        return found
    for node, guard in _declarations(root):
        if node.type == "function_definition":
            if function := _function(node, file, guard):
                found.functions.setdefault(function.name, []).append(function)
        elif (declarator := node.child_by_field_name("declarator")) and (
            value := declarator.child_by_field_name("value")
        ):
            is_constant = any(child.text in (b"const", b"constexpr") for child in node.children)
            if is_constant:
                found.constants[declared_name(declarator)] = value
    return found


def _declarations(root: Node) -> Iterator[tuple[Node, Term]]:
    pending = [(root, TRUE)]
    while pending:
        node, guard = pending.pop()
        if node.type in ("function_definition", "declaration"):
            yield node, guard
        elif node.type in CONDITIONAL:
            condition, children, alternative = branches(node)
            if alternative:
                pending.append((alternative, conjunction(guard, negation(condition))))
            pending += [(child, conjunction(guard, condition)) for child in reversed(children)]
        elif node.type.startswith(("translation", "namespace_d", "declaration_l", "templ", "ERR")):
            pending += [(child, guard) for child in reversed(node.named_children)]


def branches(node: Node) -> tuple[Term, list[Node], Node | None]:
    """The condition of an #if, what it holds, and its #else."""
    test = node.child_by_field_name("condition") or node.child_by_field_name("name")
    alternative = node.child_by_field_name("alternative")
    children = [child for child in node.named_children if child not in (test, alternative)]
    if test is None or node.children[0].type == "#ifndef":
        return TRUE, children, alternative
    if not (match := _VERSIONS.fullmatch(text(test).strip())):
        return unknown(text(test)), children, alternative
    bounds = [apply(">=", Term("torch"), constant(int(match[2]) * 100 + int(match[3])))]
    if match[4]:
        bounds.append(apply("<=", Term("torch"), constant(int(match[4]) * 100 + int(match[5]))))
    within = conjunction(*bounds)
    return negation(within) if match[1] else within, children, alternative


def _function(node: Node, file: str, guard: Term) -> Function | None:
    declarator, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
    while declarator and declarator.type != "function_declarator":
        declarator = declarator.named_children[-1] if declarator.named_children else None
    if not declarator or not body or not (name := declarator.child_by_field_name("declarator")):
        return None
    owner, _, bare = text(name).rpartition("::")
    return Function(bare, owner, file, parameters_of(declarator), body, guard)


def parameters_of(declarator: Node | None) -> tuple[CppParameter, ...]:
    listed = declarator.child_by_field_name("parameters") if declarator else None
    return tuple(
        CppParameter(
            declared_name(node.child_by_field_name("declarator")),
            kind_of_type(node.child_by_field_name("type")),
            "&" in (spelling := text(node)) and "const" not in spelling,
            node.child_by_field_name("default_value"),
        )
        for node in (listed.named_children if listed else ())
        if node.type != "comment"
    )


def declared_name(declarator: Node | None) -> str:
    while declarator and declarator.type != "identifier":
        inner = declarator.named_children
        declarator = inner[0] if inner else None
    return text(declarator) if declarator else ""


def kind_of_type(node: Node | None) -> Kind:
    spelling = text(node) if node else ""
    return next((kind for pattern, kind in _KIND_PATTERNS if pattern.search(spelling)), "other")


def best_fits(functions: Sequence[Function], kinds: Sequence[str]) -> list[Function]:
    """The overloads that best take arguments of these kinds; several if each has its own #if."""
    misfits: dict[int, list[Function]] = {}
    for function in functions:
        required = sum(parameter.default is None for parameter in function.parameters)
        if required <= len(kinds) <= len(function.parameters):
            pairs = zip(function.parameters, kinds, strict=False)
            count = sum(kind not in (parameter.kind, "") for parameter, kind in pairs)
            misfits.setdefault(count, []).append(function)
    return misfits[min(misfits)] if misfits else []
