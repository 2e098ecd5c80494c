"""Types as they are written: a specifier, and the `*`, `&` and `[]` around a name."""

from collections.abc import Sequence

from tree_sitter import Node

from dashboard.cpp.host import CALLABLE
from dashboard.cpp.limits import CppError
from dashboard.cpp.machine import Machine, expression
from dashboard.cpp.pointers import PointerType
from dashboard.cpp.scalars import SCALAR_TYPES, UINT64, sized_type
from dashboard.cpp.scope import Scope, load
from dashboard.cpp.stdlib.names import array_length
from dashboard.cpp.stdlib.sequences import List, ListType
from dashboard.cpp.syntax import excerpt, field, text, unsupported
from dashboard.cpp.values import AUTO, VOID, AnyType, Object, Reference, Type, type_of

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
    """The wrappers from the outside in, and the name at the centre."""
    wrappers = []
    while declarator is not None and declarator.type in _WRAPPERS:
        wrappers.append(declarator)
        declarator = _inner(declarator)
    return wrappers, declarator


def function_layer(declarator: Node | None) -> Node | None:
    """Where it declares a function, and no pointer to one, the node that has the parameters."""
    wrappers, _ = layers(declarator)
    return wrappers[-1] if wrappers and wrappers[-1].type == "function_declarator" else None


def resolve_type(run: Machine, node: Node, scope: Scope) -> Type:
    found = run.evaluate(node, scope)
    if not isinstance(found, Type):
        raise CppError(f"{excerpt(node)} is not a type")
    return found


def wrapped(run: Machine, base: Type, wrappers: list[Node], scope: Scope) -> Type:
    for wrapper in wrappers:
        kind = wrapper.type.removeprefix("abstract_")
        if kind == "reference_declarator":
            base = Reference(base)
        elif kind == "pointer_declarator" and base is not CALLABLE:
            base = PointerType(base)
        elif kind == "function_declarator":
            base = CALLABLE
        elif kind == "array_declarator":
            size = wrapper.child_by_field_name("size")
            length = run.value(size, scope) if size else None
            known = (
                length if length is None or isinstance(length, AnyType) else array_length(length)
            )
            base = ListType("array", base, known)
    return base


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


def _without_effects(run: Machine, node: Node, scope: Scope) -> object:
    """Types are known only from values, so the operand runs, and must do nothing."""
    if any(sign in text(node) for sign in ("++", "--", "=")):
        raise unsupported(node)
    invoked = run.invocations
    found = run.value(node, scope)
    if run.invocations != invoked:
        raise unsupported(node)
    return found


@expression("decltype")
def _decltype(run: Machine, node: Node, scope: Scope) -> Type:
    operand = node.named_children[0]
    if operand.type == "parenthesized_expression":  # that makes it a reference
        raise unsupported(node)
    return type_of(_without_effects(run, operand, scope))


class UnknownSize(Object):
    """The `sizeof` of a struct or a string. It serves only to count the entries of an array."""

    type = Type()
    type.name = "a size that only a compiler knows"

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        array, entry = self.subject, load(operands[-1])
        if operator == "/" and isinstance(array, List) and isinstance(entry, UnknownSize):
            element = array.type.element
            is_entry = (
                element == entry.subject
                if isinstance(entry.subject, Type)
                else element.holds(entry.subject)
            )
            if is_entry and array.type.length is not None:
                return UINT64.cast(len(array.items))
        return NotImplemented


def size_of(run: Machine, node: Node, scope: Scope) -> object:
    subject = _without_effects(run, node, scope)
    size = (subject if isinstance(subject, Type) else type_of(subject)).size()
    return UnknownSize(subject) if size is None else UINT64.cast(size)
