"""From a name, qualified or with template arguments, to what it stands for."""

from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from cpp_eval.errors import CppError, not_defined
from cpp_eval.host import CALLABLE, Extension, Inherited
from cpp_eval.machine import Machine, expression
from cpp_eval.pointers import pointee
from cpp_eval.scope import Scope, Unavailable, load
from cpp_eval.syntax import field, text, unsupported
from cpp_eval.templates import Pack, Parametrised
from cpp_eval.values import Object, Type
from dashboard.phrases import say

_QUALIFIERS = (Scope, Type)


class Member:
    """A non-static member, which needs `this` to be resolved."""

    def of(self, run: Machine, receiver: Extension | None, is_qualified: bool) -> object:
        raise NotImplementedError


def no_object(name: str) -> CppError:
    return CppError(say("{name} is used before it is initialised, or with no object", name=name))


class BoundMethod(Object):
    type = CALLABLE

    def __init__(self, receiver: Object, name: str) -> None:
        self.receiver, self.name = receiver, name

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        return self.receiver.call_method(run, self.name, arguments)


@lru_cache(maxsize=4096)
def split_name(spelling: bytes) -> tuple[str, ...]:
    """("ge", "DT_FLOAT"), with "" first for a leading `::`. Empty if it is no plain name."""
    parts = tuple(part.strip() for part in spelling.decode(errors="replace").split("::"))
    is_plain = all(map(str.isidentifier, parts if parts[0] else parts[1:]))
    return parts if is_plain and parts[-1] else ()


def members_of(entity: object) -> Scope | None:
    if isinstance(entity, Type):
        return entity.members
    return entity if isinstance(entity, Scope) else None


def find_path(scope: Scope, path: tuple[str, ...]) -> object | None:
    if len(path) == 1:
        return scope.find(path[0])
    entity = _find_qualifier(scope, path[0]) if path[0] else scope.outermost()
    for name in path[1:]:
        members = entity if isinstance(entity, Scope) else members_of(entity)
        entity = members and members.member(name)
    return entity


def _find_qualifier(scope: Scope, name: str) -> object | None:
    """Before `::`, a variable of the same name does not hide a namespace."""
    found = scope.find(name)
    if found is None or isinstance(found, _QUALIFIERS) or scope.parent is None:
        return found
    return _find_qualifier(scope.parent, name)


def receiver_in(scope: Scope) -> Extension | None:
    this = scope.find("this")
    receiver = pointee(this).value if this else None
    return receiver if isinstance(receiver, Extension) else None


def in_context(run: Machine, entity: object, scope: Scope, is_qualified: bool = False) -> object:
    if isinstance(entity, Member):
        return entity.of(run, receiver_in(scope), is_qualified)
    if isinstance(entity, Inherited):
        receiver = receiver_in(scope)
        if receiver is None or receiver.host is None:
            raise no_object(entity.name)
        return BoundMethod(receiver.host, entity.name)
    if isinstance(entity, Unavailable):
        raise entity.error.again()
    return entity


@expression(
    "identifier",
    "type_identifier",
    "namespace_identifier",
    "field_identifier",
    "nested_namespace_specifier",
    "qualified_identifier",
    "this",
)
def _name(run: Machine, node: Node, scope: Scope) -> object:
    if path := split_name(node.text or b""):
        entity = find_path(scope, path)
    else:
        entity = _through_templates(run, node, scope)
    if entity is None:
        raise not_defined("".join(text(node).split())[:200])
    return in_context(run, entity, scope, len(path) != 1)


def _through_templates(run: Machine, node: Node, scope: Scope) -> object | None:
    """A qualified name with angle brackets in it. The grammar nests its parts to the right."""
    if node.type != "qualified_identifier":
        return None
    first = node.child_by_field_name("scope")
    entity = run.evaluate(first, scope) if first else scope.outermost()
    rest: Node | None = field(node, "name")
    while rest is not None and (members := members_of(entity)):
        part, rest = (
            (field(rest, "scope"), field(rest, "name"))
            if rest.type == "qualified_identifier"
            else (rest, None)
        )
        name, arguments = name_and_arguments(part)
        entity = members.member(name)
        if arguments and entity is not None:
            entity = instantiate(run, in_context(run, entity, scope, True), arguments, scope)
    return entity if rest is None else None


def name_and_arguments(node: Node) -> tuple[str, Node | None]:
    if node.type == "dependent_name":
        node = node.named_children[0]
    arguments = node.child_by_field_name("arguments")
    return text(field(node, "name") if arguments else node), arguments


@expression("template_type", "template_function", "template_method")
def _template_name(run: Machine, node: Node, scope: Scope) -> object:
    template = run.evaluate(field(node, "name"), scope)
    return instantiate(run, template, field(node, "arguments"), scope)


def instantiate(run: Machine, template: object, arguments: Node, scope: Scope) -> object:
    if isinstance(template, Type) and isinstance(template.template, Parametrised):
        template = template.template  # a class template's own name, used inside it
    if not isinstance(template, Parametrised):
        raise unsupported(arguments.parent or arguments)
    return template.instantiate(run, [load(each) for each in evaluate_all(run, arguments, scope)])


def _entries(run: Machine, nodes: list[Node], scope: Scope) -> list[object]:
    """Long lists repeat a few enumerators, so each is looked up once."""
    enumerators: dict[bytes | None, object] = {}
    values = []
    for node in nodes:
        spelling = node.text if node.type == "qualified_identifier" else None
        value = enumerators.get(spelling)
        if value is None:
            value = run.evaluate(node, scope)
            if spelling and isinstance(value, int):
                enumerators[spelling] = value
            value = load(value)
        values.append(value)
    return values


def evaluate_all(run: Machine, node: Node, scope: Scope) -> list[object]:
    """What each entry of a list of arguments gives, with packs spread out."""
    results: list[object] = []
    entries = node.named_children
    if node.type == "initializer_list":
        evaluated = _entries(run, entries, scope)
    else:
        evaluated = run.in_open_order(entries, scope)
    for result in evaluated:
        if isinstance(result, Pack):
            results += result.items
        else:
            results.append(result)
    return results
