"""What a file declares outside its functions. Bodies stay syntax until they are called."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from cpp_eval.preprocessing.macros import Macro
from cpp_eval.preprocessing.unit import Place, Unit
from cpp_eval.symbolic.diagrams import Value
from cpp_eval.syntax import child_of_type, has_word, row_of, text
from dashboard.files.problems import InputError

if TYPE_CHECKING:
    from cpp_eval.symbolic.scope import Body

Names = tuple[str, ...]  # a qualified name
_TEMPLATES = ("template_type", "template_function", "template_method")
_CLASSES = ("class_specifier", "struct_specifier")
_GROUPS = ("declaration_list", "linkage_specification", "ERROR", "compound_statement")


class Type(NamedTuple):
    name: str = "auto"  # without its namespaces
    arguments: tuple["Type", ...] = ()
    is_pointer: bool = False
    is_reference: bool = False
    is_array: bool = False
    is_const: bool = False
    namespace: str = ""  # the innermost one that the code spells out

    @property
    def is_alias(self) -> bool:
        """Whether a variable of this type can change another. A const reference is just a copy."""
        return self.is_reference and (self.is_pointer or not self.is_const)


class Declarator(NamedTuple):
    type: Type
    name: Node | None
    function: Node | None  # the node with the parameters, if it declares a function
    value: Node | None


class Parameter(NamedTuple):
    name: str
    type: Type
    default: Node | None
    is_pack: bool


def shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    """How many leading names the two have in common."""
    return sum(1 for _ in takewhile(bool, map(eq, a, b)))


def names_of(node: Node) -> Names:
    """("a", "B", "c") for `a::B<int>::c`."""
    if node.type in _TEMPLATES:
        return names_of(node.children[0])
    if node.type == "dependent_name":
        return names_of(node.children[-1])
    if node.type == "qualified_identifier":
        return tuple(name for child in node.named_children for name in names_of(child))
    return (text(node),)


def template_arguments(node: Node) -> list[Node]:
    while node.type in ("qualified_identifier", "dependent_name"):
        node = node.children[-1]
    return node.children[-1].named_children if node.type in _TEMPLATES else []


def type_of(specifier: Node | None) -> Type:
    if specifier is None:
        return Type()
    if specifier.type == "type_descriptor":
        return declarator(specifier, specifier.child_by_field_name("declarator")).type
    if specifier.type in (*_CLASSES, "enum_specifier"):
        return type_of(specifier.child_by_field_name("name"))
    *qualifier, name = names_of(specifier) or ("auto",)
    arguments = tuple(map(type_of, template_arguments(specifier)))
    return Type(name, arguments, namespace="".join(qualifier[-1:]))


def declarator(declaration: Node, node: Node | None) -> Declarator:
    base = type_of(declaration.child_by_field_name("type"))
    kinds, function, value = "", None, None
    while node and node.type.endswith("declarator") and not node.type.startswith("structured"):
        kinds += node.type
        if node.type == "init_declarator":
            value = node.child_by_field_name("value")
        elif node.type == "function_declarator":
            function = node
        inner = node.child_by_field_name("declarator")
        if inner is None and node.type.startswith(("reference", "variadic", "parenthesized")):
            inner = next(iter(node.named_children), None)
        node = inner
    is_const = has_word(declaration, b"const", b"constexpr")
    flags = ("pointer" in kinds, "reference" in kinds, "array" in kinds, is_const)
    is_function = "parenthesized" not in kinds
    return Declarator(
        Type(*base[:2], *flags, base.namespace), node, function if is_function else None, value
    )


def declarators(declaration: Node) -> Iterator[Declarator]:
    for node in declaration.children_by_field_name("declarator"):
        found = declarator(declaration, node)
        following = node.next_named_sibling if declaration.type == "field_declaration" else None
        if following in declaration.children_by_field_name("default_value"):
            found = found._replace(value=following)
        yield found


def parameters_of(function: Node | None) -> list[Parameter]:
    listed = function.child_by_field_name("parameters") if function else None
    found = []
    for node in listed.named_children if listed else ():
        kind, name, _, _ = declarator(node, node.child_by_field_name("declarator"))
        if kind.name != "void" or kind.is_pointer or name:
            default = node.child_by_field_name("default_value")
            is_pack = node.type == "variadic_parameter_declaration"
            found.append(Parameter(text(name) if name else "", kind, default, is_pack))
    return found


@dataclass(eq=False)
class Entity:
    module: "Module"
    scope: Names  # the namespaces and classes around it
    owner: str  # the class or scoped enumeration that it is a member of, if that is certain
    name: str
    node: Node

    @property
    def place(self) -> Place:
        return self.module.place(self.node)


@dataclass(eq=False)
class Function(Entity):
    """A definition or a prototype."""

    signature: Node
    result: Type
    is_internal: bool
    template: Names
    body: "Body | None" = None  # once compiled

    @property
    def is_defined(self) -> bool:
        return self.node.child_by_field_name("body") is not None

    @cached_property
    def parameters(self) -> list[Parameter]:
        return parameters_of(self.signature)

    @property
    def parameter_types(self) -> Names:
        return tuple(each.type.name for each in self.parameters)


@dataclass(eq=False)
class Global(Entity):
    """A variable, or an enumerator that lies `offset` after its initialiser."""

    type: Type
    initialiser: Node | None
    offset: int | None = None
    value: Value | None = None  # once evaluated


@dataclass(eq=False)
class Class(Entity):
    bases: Names = ()
    fields: dict[str, Declarator] = field(default_factory=dict)


@dataclass(eq=False)
class Alias(Entity):
    type: Type


class Module:
    """One source file or header, parsed once however many files include it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.unit = Unit(name)
        self.syntax_error: InputError | None = None  # the first; the rest of the file still counts
        self.macros: dict[bytes, Macro] = {}
        self.visible = [self]  # with all that it includes
        self.entities: dict[str, list[Entity]] = {}
        self.sources: dict[str, str] = {}  # the digests of the files that its meaning rests on
        self.lookups: dict[str, Names] = {}  # what the project's index said when it was asked

    def place(self, node: Node) -> Place:
        return Place(self.name, row_of(node) + 1)

    def declare(self, node: Node, scope: Names = (), owner: Class | None = None) -> None:
        kind = node.type
        if kind in (*_GROUPS, "translation_unit", "field_declaration_list", "template_declaration"):
            for child in node.named_children:
                self.declare(child, scope, owner)
        elif kind == "namespace_definition":
            name = node.child_by_field_name("name")
            inner = tuple(text(name).replace(" ", "").split("::")) if name else ("",)
            self.declare(node.children[-1], (*scope, *inner))
        elif kind in _CLASSES:
            self._declare_class(node, scope, node.child_by_field_name("name"))
        elif kind == "enum_specifier":
            self._declare_enumerators(node, scope)
        elif kind == "alias_declaration":
            target = type_of(node.child_by_field_name("type"))
            self._add(Alias(self, scope, "", text(node.named_children[0]), node, target))
        elif kind in ("function_definition", "declaration", "field_declaration", "type_definition"):
            self._declare_names(node, scope, owner)

    def _add(self, entity: Entity) -> None:
        self.entities.setdefault(entity.name, []).append(entity)

    def _declare_names(self, node: Node, scope: Names, owner: Class | None) -> None:
        specifier = node.child_by_field_name("type")
        if specifier:
            self.declare(specifier, scope)
        is_static = has_word(node, b"static")
        for found in declarators(node):
            if found.name is None:
                continue
            *qualifier, name = names_of(found.name)
            head = (self, (*scope, *qualifier), owner.name if owner else "", name, node)
            if node.type == "type_definition":
                if specifier and specifier.type in _CLASSES and found.type.name == "auto":
                    self._declare_class(specifier, scope, found.name)
                elif found.type.name != name:
                    self._add(Alias(*head, found.type))
            elif found.function:
                is_internal = is_static or "" in scope
                self._add(Function(*head, found.function, found.type, is_internal, _template(node)))
            elif owner and not is_static:
                owner.fields[name] = found
            else:
                self._add(Global(*head, found.type, found.value))

    def _declare_class(self, node: Node, scope: Names, name: Node | None) -> None:
        body = node.child_by_field_name("body")
        if name and body:
            clause = child_of_type(node, "base_class_clause")
            listed = clause.named_children if clause else []
            bases = tuple(names_of(e)[-1] for e in listed if e.type != "access_specifier")
            definition = Class(self, scope, "", names_of(name)[-1], node, bases)
            self._add(definition)
            self.declare(body, (*scope, definition.name), definition)

    def _declare_enumerators(self, node: Node, scope: Names) -> None:
        body, name = node.child_by_field_name("body"), type_of(node).name
        if name == "auto" and node.parent and node.parent.type == "type_definition":
            name = text(node.parent.named_children[-1])
        owner = name if has_word(node, b"class", b"struct") else ""
        start, offset = None, 0
        for each in body.named_children if body else ():
            if value := each.child_by_field_name("value"):
                start, offset = value, 0
            label = text(each.children[0]) if each.child_count else ""
            self._add(Global(self, (*scope, name), owner, label, each, Type(), start, offset))
            offset += 1


def _template(function: Node) -> Names:
    """The names of its template parameters."""
    parent = function.parent
    if parent is None or parent.type != "template_declaration":
        return ()
    listed = parent.named_children[0].named_children
    names = (child_of_type(e, "identifier") or child_of_type(e, "type_identifier") for e in listed)
    return tuple(text(name) if name else "" for name in names)
