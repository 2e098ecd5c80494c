"""Types as they are written: a specifier, and the `*`, `&` and `[]` around a name."""

from functools import partial

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.machine import Machine, expression
from cpp_eval.pointers import PointerType
from cpp_eval.scalars import SCALAR_TYPES, sized_type
from cpp_eval.scope import Scope
from cpp_eval.stdlib.functional import FunctionType
from cpp_eval.stdlib.names import array_length
from cpp_eval.stdlib.sequences import ListType
from cpp_eval.syntax import excerpt, field, text, unsupported
from cpp_eval.values import AUTO, VOID, AnyType, Reference, Type
from dashboard.phrases import say

_WRAPPERS = frozenset(
    f"{prefix}{kind}_declarator"
    for prefix in ("", "abstract_")
    for kind in ("pointer", "reference", "array", "function", "parenthesized")
) | {"init_declarator", "variadic_declarator", "attributed_declarator"}


def _inner(declarator: Node) -> Node | None:
    if declarator.type.endswith(("reference_declarator", "parenthesized_declarator")) or (
        declarator.type in ("variadic_declarator", "attributed_declarator")
    ):
        return declarator.named_child(0) if declarator.named_child_count else None
    return declarator.child_by_field_name("declarator")


def layers(declarator: Node | None) -> tuple[list[Node], Node | None]:
    """A declarator's `*`, `&`, `[]` and `()` nodes, outermost first, and the name inside them."""
    wrappers = []
    while declarator is not None and declarator.type in _WRAPPERS:
        wrappers.append(declarator)
        declarator = _inner(declarator)
    return wrappers, declarator


def function_layer(declarator: Node | None) -> Node | None:
    """The node with the parameters, if this declares a function (not a function pointer)."""
    wrappers, _ = layers(declarator)
    return wrappers[-1] if wrappers and wrappers[-1].type == "function_declarator" else None


def resolve_type(run: Machine, node: Node, scope: Scope) -> Type:
    found = run.evaluate(node, scope)
    if not isinstance(found, Type):
        raise CppError(say("{code} is not a type", code=excerpt(node)))
    return found


def wrapped(run: Machine, base: Type, wrappers: list[Node], scope: Scope) -> Type:
    for wrapper in wrappers:
        kind = wrapper.type.removeprefix("abstract_")
        if kind == "reference_declarator":
            base = Reference(base)
        elif kind == "pointer_declarator" and not isinstance(base, FunctionType):
            base = PointerType(base)
        elif kind == "function_declarator":
            base = FunctionType(base, partial(_parameter_types, run, wrapper, scope))
        elif kind == "array_declarator":
            size = wrapper.child_by_field_name("size")
            length = run.value(size, scope) if size else None
            known = (
                length if length is None or isinstance(length, AnyType) else array_length(length)
            )
            base = ListType("array", base, known)
    return base


def _parameter_types(run: Machine, function: Node, scope: Scope) -> list[Type]:
    return [
        declared_type(run, each, layers(each.child_by_field_name("declarator"))[0], scope)
        for each in field(function, "parameters").named_children
        if each.text != b"void"
    ]


def declared_type(run: Machine, declaration: Node, wrappers: list[Node], scope: Scope) -> Type:
    return wrapped(run, resolve_type(run, field(declaration, "type"), scope), wrappers, scope)


@expression("type_descriptor")
def _descriptor(run: Machine, node: Node, scope: Scope) -> object:
    base = run.evaluate(field(node, "type"), scope)
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return base
    if isinstance(base, Type):
        return wrapped(run, base, layers(declarator)[0], scope)
    return run.evaluate(run.reparsed(node.text or b"", node), scope)


@expression("primitive_type")
def _primitive(run: Machine, node: Node, scope: Scope) -> Type:
    name = text(node)
    if name != "void" and name not in SCALAR_TYPES:
        raise unsupported(node)
    return SCALAR_TYPES.get(name, VOID)


@expression("sized_type_specifier")
def _sized(run: Machine, node: Node, scope: Scope) -> Type:
    return sized_type(text(node).split())


@expression("placeholder_type_specifier")
def _placeholder(run: Machine, node: Node, scope: Scope) -> Type:
    if text(node) != "auto":
        raise unsupported(node)
    return AUTO


@expression("dependent_type", "trailing_return_type")
def _enclosed(run: Machine, node: Node, scope: Scope) -> object:
    return run.evaluate(node.named_children[0], scope)
