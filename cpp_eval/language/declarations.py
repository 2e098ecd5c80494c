"""Namespaces, aliases, enumerations, and declarations of functions and variables."""

from collections.abc import Sequence
from itertools import islice

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError, ambiguous
from cpp_eval.language.declarators import (
    declared_type,
    function_layer,
    layers,
    resolve_type,
)
from cpp_eval.language.functions import Function
from cpp_eval.language.generics import TemplateParameter
from cpp_eval.language.hiding import note_hidings
from cpp_eval.language.instances import ClassScope, Methods
from cpp_eval.language.names import find_path, members_of, split_name
from cpp_eval.language.overloads import Overloads
from cpp_eval.language.variables import define_variable, home_of, set_aside
from cpp_eval.machine import Machine, expression, statement
from cpp_eval.operators import apply, is_true
from cpp_eval.scalars import INT, EnumType, IntegerType, as_integer, narrowest
from cpp_eval.scope import Scope, Unavailable
from cpp_eval.syntax import child_of_type, excerpt, field, has_word, row_of, text, unsupported
from cpp_eval.values import Type
from dashboard.phrases import say


@statement("translation_unit", "declaration_list")
def _declarations(run: Machine, node: Node, scope: Scope) -> None:
    for child in node.named_children:
        if child.type == "expression_statement" and child.named_child_count:
            raise _no_declaration(child)
        count, used, has_code = len(scope.names), scope.used, bool(run.declared)
        run.execute(child, scope)
        if has_code and child.type != "linkage_specification":
            others = [*used, *filter(None, [scope.parent])]
            new_names = islice(reversed(scope.names), len(scope.names) - count)
            note_hidings(run, child, scope, new_names, others)
            for added in scope.used[len(used) :]:
                overloaded = (name for name in added.names if name in scope.names)
                note_hidings(run, child, scope, overloaded, [added])
                note_hidings(run, child, scope, added.names, others)


def _no_declaration(node: Node) -> CppError:
    cause = say("{code} is no declaration: is it a macro?", code=excerpt(node))
    return CppError(cause, row_of(node))


@statement("linkage_specification")
def _linkage(run: Machine, node: Node, scope: Scope) -> None:
    run.execute(field(node, "body"), scope)


@statement("friend_declaration", "access_specifier", "template_instantiation")
def _nothing(run: Machine, node: Node, scope: Scope) -> None:
    pass


@statement("namespace_definition")
def _namespace(run: Machine, node: Node, scope: Scope) -> None:
    inner, name = scope, node.child_by_field_name("name")
    for part in split_name(name.text or b"") if name else ():
        inner = inner.namespace(part)
    run.execute(field(node, "body"), inner)
    if has_word(node, b"inline"):
        scope.use(inner)


@statement("using_declaration", "namespace_alias_definition")
def _using(run: Machine, node: Node, scope: Scope) -> None:
    """An unknown name is no error here, since it may come from a header that is not read."""
    path = split_name(node.named_children[-1].text or b"")
    entity = find_path(scope, path) if path else None
    if entity is None:
        return
    if alias := node.child_by_field_name("name"):
        scope.names[text(alias)] = entity
    elif not has_word(node, b"namespace"):
        earlier = scope.names.get(path[-1])
        scope.names[path[-1]] = entity.joined(earlier) if isinstance(entity, Overloads) else entity
    elif members := members_of(entity):
        _keep_nearer_names(scope, members)
        scope.use(members)


def _keep_nearer_names(scope: Scope, used: Scope) -> None:
    """`using namespace` puts names in the namespace that encloses both: nearer ones hide them."""
    outer = scope.parent
    while outer and outer.parent and not (outer.encloses(used) or scope.encloses(used)):
        for name in {name for each in (used, *used.used) for name in each.names}:
            if (nearer := outer.member(name)) not in (None, used.member(name)):
                scope.names.setdefault(
                    name, nearer if scope.is_local else Unavailable(ambiguous(name))
                )
        outer = outer.parent


@statement("alias_declaration", "type_definition")
def _alias(run: Machine, node: Node, scope: Scope) -> None:
    for declarator in node.children_by_field_name("declarator") or [field(node, "name")]:
        wrappers, name = layers(declarator)
        try:
            meaning: object = declared_type(run, node, wrappers, scope)
        except BudgetError:
            raise
        except CppError as error:
            meaning = Unavailable(error)
        scope.names[text(name or declarator)] = meaning


@statement("static_assert_declaration")
def _static_assert(run: Machine, node: Node, scope: Scope) -> None:
    try:
        holds = is_true(run.evaluate(field(node, "condition"), scope))
    except BudgetError:
        raise
    except CppError:
        return  # an assertion changes no result
    if not holds:
        raise CppError(say("this assertion fails"))


@statement("enum_specifier", "class_specifier", "struct_specifier", "union_specifier")
def _type_definition(run: Machine, node: Node, scope: Scope) -> None:
    if node.child_by_field_name("body") and node.type != "union_specifier":
        run.evaluate(node, scope)


@expression("enum_specifier")
def _enumeration(run: Machine, node: Node, scope: Scope) -> object:
    name, body, base_node = map(node.child_by_field_name, ("name", "body", "base"))
    if body is None:
        return run.evaluate(field(node, "name"), scope)
    is_scoped = has_word(node, b"class", b"struct")
    base = resolve_type(run, base_node, scope) if base_node else INT if is_scoped else None
    if not isinstance(base, IntegerType | None):
        raise unsupported(node)
    numbers = _enumerators(run, body, base, scope)
    enum = EnumType(text(name) if name else "enum", is_scoped, base or narrowest(*numbers.values()))
    scope.names[enum.name] = enum
    for label, number in numbers.items():
        enum.add(label, number, scope)
    return enum


def _enumerators(
    run: Machine, body: Node, base: IntegerType | None, scope: Scope
) -> dict[str, int]:
    inside = Scope(scope)  # where they are still plain numbers
    numbers: dict[str, int] = {}
    number: object = 0
    for enumerator in body.named_children:
        label = text(field(enumerator, "name"))
        if value := enumerator.child_by_field_name("value"):
            number = run.value(value, inside)
        elif numbers:
            number = apply(run, "+", number, 1)
        numbers[label] = as_integer(number)
        inside.names[label] = number = base.cast(numbers[label]) if base else number
    return numbers


def define_function(
    run: Machine, node: Node, scope: Scope, generic: Sequence[TemplateParameter] = ()
) -> None:
    declarator = field(node, "declarator")
    name_node = layers(declarator)[1]
    if declarator.type == "operator_cast" or child_of_type(node, "delete_method_clause"):
        return
    if name_node is None or not function_layer(declarator):
        raise _no_declaration(node)
    home, name = home_of(name_node, scope)
    if home is None:
        return
    function = Function(name, node, home, generic)
    if _runs_unseen(function):
        raise unsupported(node)
    if isinstance(home, ClassScope) and home.owner.add_special(run, function):
        return
    overloads = home.names.get(name)
    if not isinstance(overloads, Overloads | Unavailable):
        overloads = home.names[name] = Methods() if isinstance(home, ClassScope) else Overloads([])
    if isinstance(overloads, Overloads):
        overloads.add(run, function)
    if function.body:
        run.declared.append(function)
        run.namesakes.setdefault(name, []).append(function)


def _runs_unseen(function: Function) -> bool:
    """Whether a compiler would call this function implicitly, where the evaluator does not."""
    if function.name == "operator&":
        return len(function.parameters) + isinstance(function.scope, ClassScope) == 1
    if function.name in ("operator,", "operator&&", "operator||"):
        return True
    if function.name in ("operator<", "operator=="):  # of enumerators, in algorithms and maps
        paths = (split_name(field(each.node, "type").text or b"") for each in function.parameters)
        return all(isinstance(path and find_path(function.scope, path), EnumType) for path in paths)
    attribute = child_of_type(function.node, "attribute_specifier")
    return attribute is not None and "constructor" in text(attribute)


statement("function_definition")(define_function)


def _declares_function(declarator: Node, scope: Scope) -> bool:
    """To the grammar, `T x(a, b);` is always a function. It is one only if `a` is a type."""
    layer = function_layer(declarator)
    if layer is None:
        return False
    parameters = field(layer, "parameters").named_children
    if scope.is_local:
        return not parameters
    paths = (split_name(field(parameter, "type").text or b"") for parameter in parameters)
    meanings = (find_path(scope, path) for path in paths if path)
    return all(each is None or isinstance(each, Type | Unavailable) for each in meanings)


@statement("declaration")
def _declaration(run: Machine, node: Node, scope: Scope) -> None:
    base: Type | None = None
    for declarator in node.children_by_field_name("declarator"):
        value = declarator.child_by_field_name("value")
        if _declares_function(declarator, scope):
            define_function(run, node, scope)
        elif value or not has_word(node, b"extern"):
            try:
                base = base or resolve_type(run, field(node, "type"), scope)
                define_variable(run, node, base, declarator, value, scope)
            except CppError as error:
                set_aside(run, node, declarator, error, scope)
